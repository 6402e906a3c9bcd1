# Twenty simulated hospitals of 5,000 admissions, each left out in turn, with the default model.
name: network
outcome: {name: sepsis}
sites:
  site01: {simulate: {admissions: 5000, seed: 1, event_rate: 0.11, ordering: 0.8, physiology: 0.9}}
  site02: {simulate: {admissions: 5000, seed: 2, event_rate: 0.06, ordering: 0.7, physiology: 0.9}}
  site03: {simulate: {admissions: 5000, seed: 3, event_rate: 0.10, ordering: 0.5, physiology: 0.9}}
  site04: {simulate: {admissions: 5000, seed: 4, event_rate: 0.09, ordering: 0.9, physiology: 1.0}}
  site05: {simulate: {admissions: 5000, seed: 5, event_rate: 0.06, ordering: 0.8, physiology: 1.0}}
  site06: {simulate: {admissions: 5000, seed: 6, event_rate: 0.06, ordering: 0.9, physiology: 1.2}}
  site07: {simulate: {admissions: 5000, seed: 7, event_rate: 0.10, ordering: 0.9, physiology: 0.9}}
  site08: {simulate: {admissions: 5000, seed: 8, event_rate: 0.10, ordering: 0.9, physiology: 1.0}}
  site09: {simulate: {admissions: 5000, seed: 9, event_rate: 0.08, ordering: 0.4, physiology: 0.9}}
  site10: {simulate: {admissions: 5000, seed: 10, event_rate: 0.09, ordering: 0.9, physiology: 1.2}}
  site11: {simulate: {admissions: 5000, seed: 11, event_rate: 0.08, ordering: 0.9, physiology: 0.8}}
  site12: {simulate: {admissions: 5000, seed: 12, event_rate: 0.10, ordering: 0.7, physiology: 0.7}}
  site13: {simulate: {admissions: 5000, seed: 13, event_rate: 0.10, ordering: 0.6, physiology: 1.1}}
  site14: {simulate: {admissions: 5000, seed: 14, event_rate: 0.09, ordering: 0.3, physiology: 0.9}}
  site15: {simulate: {admissions: 5000, seed: 15, event_rate: 0.11, ordering: 0.5, physiology: 0.9}}
  site16: {simulate: {admissions: 5000, seed: 16, event_rate: 0.11, ordering: 0.4, physiology: 1.0}}
  site17: {simulate: {admissions: 5000, seed: 17, event_rate: 0.06, ordering: 1.0, physiology: 1.1}}
  site18: {simulate: {admissions: 5000, seed: 18, event_rate: 0.08, ordering: 0.4, physiology: 0.9}}
  site19: {simulate: {admissions: 5000, seed: 19, event_rate: 0.08, ordering: 1.0, physiology: 0.8}}
  site20: {simulate: {admissions: 5000, seed: 20, event_rate: 0.08, ordering: 0.8, physiology: 1.0}}
models:
  boosted: {kind: boosted}
limits: {min_sensitivity: 0.6, max_alerts_per_100_days: 300}
boundaries:
  network:
    leave_one_out:
      [site01, site02, site03, site04, site05, site06, site07, site08, site09, site10,
       site11, site12, site13, site14, site15, site16, site17, site18, site19, site20]
