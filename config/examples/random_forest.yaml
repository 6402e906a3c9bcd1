# scikit-learn's random forest, fitted at PhysioNet's hospital A and audited at B.
# Set `data` to the folder that holds physionet2019/.
name: random-forest
outcome: {name: sepsis, horizon: 6, after_onset: challenge}
sites:
  A: {format: physionet, path: physionet2019/training_setA, public: true}
  B: {format: physionet, path: physionet2019/training_setB, public: true}
models:
  forest:
    kind: sklearn
    estimator: sklearn.ensemble.RandomForestClassifier
    params: {n_estimators: 60, max_depth: 10, min_samples_leaf: 50, max_samples: 0.3}
boundaries:
  # Remove `in_depth` to refit the forest on each family too, which takes a few minutes more.
  hospital: {source: A, target: B, in_depth: false}
