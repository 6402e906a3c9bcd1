# Death in the unit, on the tables of the eICU Collaborative Research Database 2.0.
# For regions as sites, see eicu_deaths.yaml.
name: eicu
outcome: {name: death in the unit, horizon: 12}  # CHECK: your outcome, and its table below
sites:
  units:
    path:
      - vitalPeriodic.csv.gz
      - vitalAperiodic.csv.gz
      - path: lab.csv.gz
        time: labresultrevisedoffset  # when the result was entered, not when blood was drawn
        long: {code: labname, value: labresult}
    admissions: patient.csv.gz
    outcomes: {path: patient.csv.gz, where: {unitdischargestatus: Expired}}
    time_unit: minutes  # from admission to the unit
columns:
  admission: patientunitstayid
  patient: uniquepid
  time: observationoffset
  onset: unitdischargeoffset  # read from `outcomes`, so only for those who died
  discharged: unitdischargeoffset
  hospital_admitted: hospitaladmitoffset
  unit: unittype
  age: age
  sex: gender
  subgroups: [ethnicity]
  channels:
    {HR: heartrate, O2Sat: sao2, Temp: temperature, Resp: respiration,
     SBP: [systemicsystolic, noninvasivesystolic], MAP: [systemicmean, noninvasivemean],
     DBP: [systemicdiastolic, noninvasivediastolic], pH: pH, PaCO2: paCO2, BUN: BUN,
     Creatinine: creatinine, Lactate: lactate, Bilirubin_total: total bilirubin, Hgb: Hgb,
     WBC: WBC x 1000, Platelets: platelets x 1000}
models:
  news: {kind: rule, rule: news}
