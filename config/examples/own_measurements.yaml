# A model fitted on your own measurements, for an outcome of your own.
name: kidney
outcome: {name: acute kidney injury, horizon: 12}
sites:
  north:
    path: north_flowsheet.parquet  # one row a time, one column a measurement
    admissions: north_stays.csv  # one row a stay, with its onset
    timezone: America/Chicago
  south:
    path: south_flowsheet.parquet
    admissions: south_stays.csv
    timezone: America/Chicago
    columns:
      channels:
        Temp: {column: temp, unit: F}
columns:
  admission: csn
  patient: mrn
  time: charted_at
  admitted: admitted_at
  discharged: discharged_at
  onset: aki_at
  unit: dept
  age: age
  sex: sex
  subgroups: [language]
  covariates: [elective]
  channels: {HR: pulse, MAP: map, Temp: temp, Creatinine: creatinine, Urine: urine_ml}
channels:
  Urine: {label: Urine output, unit: mL, possible: [0, 3000], step: 10}
models:
  boosted: {kind: boosted}
boundaries:
  move: {source: north, target: south}
