# The figures of the two studies, as printed, each with the keys of our matching estimate.
# A figure's keys add to its group's. Unless given, `analysis` is performance, `subgroup` is all,
# and other keys are empty. The fields are those of `Figure` in replication/figures.py.

provenance:
  name: Provenance (Singh)
  credit: Karanvir Singh, Quantix Bio Labs paper 11, manuscript of August 2026, not peer reviewed.
  groups:
    - source: Table 1
      keys: {analysis: cohort, boundary: paper, cohort: A}
      figures:
        - {name: Admissions at A, value: 4978, field: admissions, keys: {metric: event_share}}
        - {name: Mean age at A, value: 62.7, keys: {metric: age_mean}}
        - {name: SD of age at A, value: 16.2, keys: {metric: age_sd}}
        - {name: Mean hours recorded at A, value: 39, keys: {metric: hours_mean}}
        - {name: SD of hours recorded at A, value: 23, keys: {metric: hours_sd}}
        - {name: Septic at A, value: 8.9%, keys: {metric: event_share}}
        - {name: Mean heart rate at A, value: 85, keys: {metric: "mean:HR"}}
        - {name: Mean respiratory rate at A, value: 19, keys: {metric: "mean:Resp"}}
        - {name: Vitals observed per hour at A, value: 80%, keys: {metric: vitals_observed}}
    - source: Table 1
      keys: {analysis: cohort, boundary: paper, cohort: B}
      figures:
        - {name: Admissions at B, value: 3147, field: admissions, keys: {metric: event_share}}
        - {name: Mean age at B, value: 60.4, keys: {metric: age_mean}}
        - {name: SD of age at B, value: 16.5, keys: {metric: age_sd}}
        - {name: Mean hours recorded at B, value: 38, keys: {metric: hours_mean}}
        - {name: SD of hours recorded at B, value: 22, keys: {metric: hours_sd}}
        - {name: Septic at B, value: 5.9%, keys: {metric: event_share}}
        - {name: Mean heart rate at B, value: 84, keys: {metric: "mean:HR"}}
        - {name: Mean respiratory rate at B, value: 19, keys: {metric: "mean:Resp"}}
        - {name: Vitals observed per hour at B, value: 76%, keys: {metric: vitals_observed}}
    - source: Methods
      keys: {boundary: paper, model: logistic, features: all, cohort: A, metric: auroc}
      figures:
        - {name: Admissions held out at A, value: 1494, field: admissions}
        - {name: Training admissions, value: 3484, unmatched: the estimates count only those held out}
        - {name: Training hours, value: 119386, unmatched: the estimates count no hours}
    - source: Table 2
      keys: {analysis: probe, boundary: paper, cohort: B, versus: A, metric: site_auc}
      caveat: Our probe is split by admission; the paper does not say that its own is.
      figures:
        - {name: "Absolute vitals: site AUC", value: 0.993, keys: {features: absolute}}
        - {name: "Trends: site AUC", value: 0.892, keys: {features: trends}}
        - {name: "Measurement frequency: site AUC", value: 0.567, keys: {features: frequency}}
        - {name: "Absolute plus trends: site AUC", value: 0.994, keys: {features: absolute_trends}}
        - {name: "All: site AUC", value: 0.996, keys: {features: all}}
    - source: Table 2
      keys: {boundary: paper, model: logistic, cohort: A, metric: auroc}
      figures:
        - {name: "Absolute vitals: internal AUC", value: 0.600, keys: {features: absolute}}
        - {name: "Trends: internal AUC", value: 0.543, keys: {features: trends}}
        - {name: "Measurement frequency: internal AUC", value: 0.534, keys: {features: frequency}}
        - {name: "Absolute plus trends: internal AUC", value: 0.602, keys: {features: absolute_trends}}
        - {name: "All: internal AUC", value: 0.609, keys: {features: all}}
    - source: Table 2
      keys: {boundary: paper, model: logistic, cohort: B, metric: auroc}
      figures:
        - {name: "Absolute vitals: external AUC", value: 0.591, interval: [0.550, 0.641],
           keys: {features: absolute}}
        - {name: "Trends: external AUC", value: 0.517, interval: [0.491, 0.545],
           keys: {features: trends}}
        - {name: "Measurement frequency: external AUC", value: 0.492, interval: [0.455, 0.524],
           keys: {features: frequency}}
        - {name: "Absolute plus trends: external AUC", value: 0.591, interval: [0.544, 0.635],
           keys: {features: absolute_trends}}
        - {name: "All: external AUC", value: 0.590, interval: [0.541, 0.635],
           keys: {features: all}}
    - source: Table 2
      keys: {boundary: paper, model: logistic, cohort: B, versus: A, metric: transported_share}
      figures:
        - {name: "Absolute vitals: share", value: 0.91, keys: {features: absolute}}
        - {name: "Trends: share", value: 0.41, keys: {features: trends}}
        - {name: "Measurement frequency: share", value: none, keys: {features: frequency}}
        - {name: "Absolute plus trends: share", value: 0.89, keys: {features: absolute_trends}}
        - {name: "All: share", value: 0.83, keys: {features: all}}
    - source: Table 2b
      keys: {boundary: paper, model: boosted, cohort: A, metric: auroc}
      caveat: &settings The paper does not give its boosting settings.
      figures:
        - {name: "Absolute vitals: internal AUC", value: 0.576, keys: {features: absolute}}
        - {name: "Trends: internal AUC", value: 0.550, keys: {features: trends}}
        - {name: "Measurement frequency: internal AUC", value: 0.525, keys: {features: frequency}}
        - {name: "Absolute plus trends: internal AUC", value: 0.589, keys: {features: absolute_trends}}
        - {name: "All: internal AUC", value: 0.602, keys: {features: all}}
    - source: Table 2b
      keys: {boundary: paper, model: boosted, cohort: B, metric: auroc}
      caveat: *settings
      figures:
        - {name: "Absolute vitals: external AUC", value: 0.597, keys: {features: absolute}}
        - {name: "Trends: external AUC", value: 0.565, keys: {features: trends}}
        - {name: "Measurement frequency: external AUC", value: 0.528, keys: {features: frequency}}
        - {name: "Absolute plus trends: external AUC", value: 0.613, keys: {features: absolute_trends}}
        - {name: "All: external AUC", value: 0.577, keys: {features: all}}

alerts:
  name: Alerts (poglesbyg)
  credit: >-
    poglesbyg, "Your model transferred. Your alerts didn't.", with the author's corrections in
    "The model transferred. The alert threshold didn't." and the reports of the repository
    github.com/poglesbyg/sepsis-early-warning.
  groups:
    - source: Post
      keys: {analysis: cohort, boundary: unit, metric: event_share}
      figures:
        - {name: Septic in the MICU, value: 10.8%, keys: {cohort: MICU}}
        - {name: Septic in the SICU, value: 4.0%, keys: {cohort: SICU}}
    - source: Post; intervals from the repository
      keys: {boundary: unit, model: boosted, features: full, metric: auroc}
      figures:
        - {name: AUROC in the MICU, value: 0.805, interval: [0.779, 0.835], keys: {cohort: MICU}}
        - {name: AUROC in the SICU, value: 0.781, interval: [0.748, 0.818], keys: {cohort: SICU}}
    - source: Post
      keys: {boundary: unit, model: boosted, features: full, metric: utility}
      figures:
        - {name: Utility in the MICU, value: 0.458, keys: {cohort: MICU, policy: frozen}}
        - {name: Frozen utility in the SICU, value: 0.042, keys: {cohort: SICU, policy: frozen}}
        - {name: Re-picked utility in the SICU, value: 0.299, keys: {cohort: SICU, policy: repicked},
           incomparable: the author withdrew it as chosen and scored on the same admissions}
        - {name: Share of utility lost in the SICU, value: 91%,
           unmatched: the author withdrew it because utility depends on the event rate}
    - source: Correction
      keys: {boundary: unit, model: boosted, features: full, cohort: SICU}
      figures:
        - {name: AUROC gap from MICU to SICU, value: 0.024, interval: [-0.013, 0.063],
           keys: {metric: auroc_gap, versus: MICU}}
    - source: Correction
      keys: {boundary: unit, model: boosted, features: full, metric: utility}
      caveat: The author scores half of the unit's held-out admissions; we score them all.
      figures:
        - {name: Utility in the MICU, value: 0.469, interval: [0.358, 0.560],
           keys: {cohort: MICU, policy: frozen}}
        - {name: Frozen utility in the SICU, value: 0.088, interval: [-0.059, 0.188],
           keys: {cohort: SICU, policy: frozen}}
        - {name: Re-picked utility in the SICU, value: 0.408, interval: [0.320, 0.500],
           keys: {cohort: SICU, policy: repicked}}
        - {name: Gain from re-picking in the SICU, value: 0.319, interval: [0.243, 0.444],
           keys: {cohort: SICU, policy: repicked, versus: frozen, metric: utility_gain}}
        - {name: Gain from re-picking in the MICU (control), value: 0.000, interval: [-0.016, 0.012],
           keys: {cohort: MICU, policy: repicked, versus: frozen, metric: utility_gain}}
    - source: Correction
      figures:
        - {name: Mean score in the MICU, value: 0.342, unmatched: the estimates hold no mean score}
        - {name: Mean score in the SICU, value: 0.335, unmatched: the estimates hold no mean score}
        - {name: Admissions alerted in the MICU, value: 76%,
           unmatched: the estimates count septic and other admissions apart}
        - {name: Admissions alerted in the SICU, value: 75%,
           unmatched: the estimates count septic and other admissions apart}
    - source: Repository
      keys: {boundary: unit, model: boosted, features: full, cohort: unrecorded}
      figures:
        - {name: AUROC with no recorded unit, value: 0.785, interval: [0.773, 0.798],
           keys: {metric: auroc}}
        - {name: Frozen utility with no recorded unit, value: 0.377, interval: [0.335, 0.422],
           keys: {metric: utility, policy: frozen}}
    - source: Post
      keys: {analysis: burden, boundary: hospital, model: boosted, features: full, cohort: A,
             policy: frozen, metric: false_alarm_share}
      figures:
        - {name: Non-septic admissions alerted in A's MICU, value: 60%, keys: {subgroup: unit=MICU}}
        - {name: Non-septic admissions alerted in A's SICU, value: 12%, keys: {subgroup: unit=SICU}}
    - source: Correction
      keys: {boundary: hospital, model: boosted, features: full, metric: auroc}
      figures:
        - {name: AUROC at A, value: 0.823, keys: {cohort: A}}
        - {name: AUROC at B, value: 0.787, keys: {cohort: B}}
        - {name: AUROC gap from A to B, value: 0.036, keys: {cohort: B, versus: A, metric: auroc_gap}}
    - source: Repository
      keys: {boundary: hospital, model: boosted, features: full, policy: frozen, metric: utility}
      figures:
        - {name: Utility at A, value: 0.424, keys: {cohort: A}}
        - {name: Frozen utility at B, value: 0.295, keys: {cohort: B}}
    - source: Post
      keys: {boundary: hospital, model: boosted, features: full, cohort: B}
      figures:
        - {name: Utility gap from A to B, value: 0.130, interval: [0.066, 0.182],
           keys: &gap {metric: utility_gap, policy: frozen, versus: A}}
        - {name: Share of the gap that re-picking at B recovers, value: 5%,
           keys: {metric: utility_gain, policy: repicked, versus: frozen}, over: *gap}
    - source: Post
      keys: {analysis: case_mix_early, boundary: hospital, cohort: B, versus: A}
      figures:
        - {name: Mean imbalance before reweighting, value: 0.220, keys: {metric: mean_smd_before}}
        - {name: Mean imbalance after reweighting, value: 0.075, keys: {metric: mean_smd_after}}
        - {name: Effective share of B after reweighting, value: 53%, keys: {metric: effective_share}}
    - source: Post; interval from the repository
      keys: {analysis: case_mix_early, boundary: hospital, model: boosted, features: full,
             cohort: B, versus: A, policy: frozen}
      figures:
        - {name: Gap explained by case mix, value: 0.017, interval: [-0.004, 0.042],
           keys: {metric: gap_explained}}
    - source: Repository
      keys: {analysis: case_mix_early, boundary: hospital, model: boosted, features: full,
             cohort: B, versus: A, policy: frozen}
      figures:
        - {name: Utility at B with A's case mix, value: 0.312, keys: {metric: utility_reweighted}}
        - {name: Gap left after reweighting, value: 0.112, interval: [0.045, 0.172],
           keys: {metric: gap_remaining}}
    - source: Correction
      keys: {analysis: case_mix_admission, boundary: hospital, model: boosted, features: full,
             cohort: B, versus: A, policy: frozen}
      figures:
        - {name: Gap explained by case mix at admission, value: 0.006, keys: {metric: gap_explained}}
    - source: Post
      keys: {boundary: hospital, model: boosted, features: full, cohort: A, metric: auroc}
      caveat: &no_value Our no-value features are our own, not the author's 109.
      figures:
        - {name: AUROC of the no-value features alone, value: 0.794,
           keys: &alone {analysis: ablation, features: operational}}
        - {name: No-value AUROC as a share of the full model's, value: 97%, keys: *alone, over: {}}
    - source: Repository
      keys: {boundary: hospital, model: boosted, features: full, cohort: A, metric: auroc}
      figures:
        - {name: AUROC of the full model in the ablation, value: 0.821}
    - source: Correction
      keys: {analysis: ablation, boundary: hospital, model: boosted, features: without_operational}
      caveat: *no_value
      figures:
        - {name: AUROC at A without the no-value features, value: 0.817,
           keys: {cohort: A, metric: auroc}}
        - {name: AUROC at B without the no-value features, value: 0.792, keys: {cohort: B, metric: auroc}}
        - {name: AUROC gap without the no-value features, value: 0.025, keys: {cohort: B, versus: A, metric: auroc_gap}}
        - {name: Change in the AUROC gap without the no-value features, value: -0.011, interval: [-0.021, -0.0004],
           keys: {cohort: B, versus: full, metric: auroc_gap_difference}}
    - source: Post
      keys: {analysis: leakage_by_hour, boundary: hospital, model: boosted, features: full,
             cohort: A, versus: honest}
      figures:
        - {name: AUROC inflation from splitting by hour, value: 0.0275,
           keys: {metric: auroc_inflation}}
        - {name: Utility inflation from splitting by hour, value: 0.0796,
           keys: {metric: utility_inflation}}
    - source: Repository
      keys: {analysis: leakage_from_future, boundary: hospital, model: boosted, features: full,
             cohort: A, versus: honest}
      figures:
        - {name: AUROC inflation from filling from the future, value: 0.0056,
           keys: {metric: auroc_inflation}}
        - {name: Utility inflation from filling from the future, value: 0.0478,
           keys: {metric: utility_inflation}}
