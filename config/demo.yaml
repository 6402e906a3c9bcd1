# The default run: two simulated hospitals, with no data or network needed.
# At the second, sepsis is rarer, tests follow concern less, and values have more decimals.
name: demo
resamples: 500
outcome: {name: sepsis, horizon: 6, after_onset: challenge}

sites:
  Hilltop: {simulate: {admissions: 4000, seed: 1}}
  Riverside: {simulate: {admissions: 9000, seed: 2, event_rate: 0.05, ordering: 0.3, precision: 1}}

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

models:
  boosted: {kind: boosted, label: Boosted trees}
  news: {kind: rule, rule: news, label: NEWS}

boundaries:
  hospital: {source: Hilltop, target: Riverside}
  families: {study: provenance, source: Hilltop, target: Riverside, after_onset: exclude, skip_hours: 4}
