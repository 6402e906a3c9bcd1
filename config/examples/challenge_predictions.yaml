# A Challenge entry's output: a .psv file for each record, paired with it by name.
name: challenge-entry
outcome: {name: sepsis, horizon: 6, after_onset: challenge}
sites:
  A: {format: physionet, path: training_setA, predictions: predictions, public: true}
  B: {format: physionet, path: training_setB, predictions: predictions, public: true}
models:
  entry: {kind: given, column: PredictedProbability, probability: true}
  its_alerts: {kind: given, column: PredictedLabel, threshold: 1}
boundaries:
  hospital: {source: A, target: B}
