# A vendor's scores, exported at two hospitals: one row a score.
name: vendor-check
outcome: {name: sepsis, horizon: 6}  # hours
sites:
  north: {path: north.csv}  # onsets are in a column of this file
  south: {path: south.csv, outcomes: onsets.csv}  # or in a file of their own
columns: {admission: csn, time: scored_at, onset: sepsis_at, unit: dept}
models:
  vendor: {kind: given, column: risk, threshold: 6}  # without a threshold, one is picked at north
boundaries:
  move: {source: north, target: south}
