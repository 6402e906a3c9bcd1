# Each region of the open eICU demo left out in turn, with death in the unit as the outcome.
# Set `data` to the folder that holds its tables. hourly.parquet is YAIB's hourly extract.
name: eicu-regions
outcome: {name: death in the unit, horizon: 12}
sites:
  midwest: &region
    where: {region: Midwest}
    path: {path: hourly.parquet, admission: stay_id, delay: 1}  # a row covers the hour after it
    admissions: patient.csv
    lookups: {path: hospital.csv, key: hospitalid}  # gives each stay its region
    outcomes: {path: patient.csv, where: {unitdischargestatus: Expired}}
    time_unit: minutes
    follow_up: 169  # the extract stops with the hour that starts at 168
    public: true
  south: {<<: *region, where: {region: South}}
  west: {<<: *region, where: {region: West}}
  northeast: {<<: *region, where: {region: Northeast}}
columns:
  admission: patientunitstayid
  patient: uniquepid
  time: time
  onset: unitdischargeoffset  # read from `outcomes`, so only for those who died
  discharged: unitdischargeoffset
  hospital_admitted: hospitaladmitoffset
  unit: unittype
  age: age
  sex: gender
  subgroups: [ethnicity]
  channels:
    {HR: hr, O2Sat: o2sat, Temp: temp, SBP: sbp, MAP: map, DBP: dbp, Resp: resp, pH: ph, BUN: bun,
     Creatinine: crea, Lactate: lact, WBC: wbc, Platelets: plt}
models:
  logistic: {kind: logistic}
  news: {kind: rule, rule: news}
boundaries:
  regions: {leave_one_out: [midwest, south, west, northeast]}
