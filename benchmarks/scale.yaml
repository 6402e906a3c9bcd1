# One boundary with the full features, on 400,000 simulated admissions (15 million hours).
name: scale
outcome: {name: sepsis, after_onset: challenge}
sites:
  first: {simulate: {admissions: 200000, seed: 1}}
  second: {simulate: {admissions: 200000, seed: 2, event_rate: 0.06, ordering: 0.5}}
models:
  boosted: {kind: boosted}
boundaries:
  move: {source: first, target: second}
