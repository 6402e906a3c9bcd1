# Both published studies, on the PhysioNet 2019 Challenge data.
# It is downloaded unless you add: --config data=DIR
name: physionet2019
outcome: {name: sepsis, horizon: 6, after_onset: challenge}
replicate: [provenance, alerts]

sites:
  A: {format: physionet, path: training_setA, public: true}
  B: {format: physionet, path: training_setB, public: true}

# The provenance study fits each of these alone.
families:
  absolute:
    label: Absolute vitals
    provenance: physiological
    features:
      - {transform: last, channels: &vitals [HR, O2Sat, Temp, SBP, MAP, Resp]}
      - {transform: age}
  trends:
    label: Trends
    provenance: physiological
    features: [{transform: trend, channels: *vitals, hours: 4}]
  frequency:
    label: Measurement frequency
    provenance: operational
    features: [{transform: frequency, channels: *vitals, hours: 4, pooled: true}]
  absolute_trends: {label: Absolute plus trends, of: [absolute, trends]}
  all: {label: All, of: [absolute, trends, frequency]}

# The alerts study audits these, beside the clock.
models:
  boosted: {kind: boosted, features: full, label: Boosted trees}
  logistic: {kind: logistic, features: full, baseline: true, label: Logistic regression}
  sirs: {kind: rule, rule: sirs, label: SIRS}
  qsofa: {kind: rule, rule: qsofa, label: qSOFA}
  news: {kind: rule, rule: news, label: NEWS}

boundaries:
  paper:
    study: provenance
    source: {site: A, first: 4978}
    target: {site: B, first: 3147}
    after_onset: exclude
    skip_hours: 4
    repeats: 20
  paper_full:
    study: provenance
    source: A
    target: B
    after_onset: exclude
    skip_hours: 4
    repeats: 0
  hospital:
    source: A
    target: B
    test_share: 0.15
  unit:
    source: {site: A, unit: MICU}
    target: [{site: A, unit: SICU}, {site: A, unit: unrecorded}]
    test_share: 0.25
