# The default run: three simulated hospitals, with no data or network needed.
# At the second, sepsis is rarer, tests follow concern less, and values have more decimals.
# At the third, a vendor's scores triple on 1 August.
name: demo
resamples: 500
outcome: {name: sepsis, horizon: 6, after_onset: challenge}

sites:
  Hilltop: {simulate: {admissions: 4000, seed: 1}}
  Riverside: {simulate: {admissions: 9000, seed: 2, event_rate: 0.05, ordering: 0.3, precision: 1}}
  Lakeside:
    simulate:
      admissions: 4000
      seed: 3
      channels: [HR, Temp, Lactate]
      start: 2025-01-01
      change: {start: 2025-08-01, scores: 3}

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
  vendor: {kind: given, column: vendor, threshold: 0.03, label: Vendor score}

boundaries:
  hospital: {source: Hilltop, target: Riverside, models: [boosted, news]}
  families: {study: provenance, source: Hilltop, target: Riverside, after_onset: exclude, skip_hours: 4}
  year: {source: Lakeside, models: [vendor]}
