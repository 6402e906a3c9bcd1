# Do the alerts beat the staff? Sepsis on the open eICU demo, with the first antibiotic order as
# `treated`. Set `data` to the folder that holds physionet2019/, yaib-sepsis-demo/ and eicu-demo/.
name: eicu-treatment
outcome: {name: sepsis, horizon: 6}
sites:
  A: {format: physionet, path: physionet2019/training_setA, public: true}
  eicu_demo:  # a row is stamped with the start of its hour, so `delay` moves it to the end
    path: {path: yaib-sepsis-demo/eicu_demo/dyn.parquet, delay: 1}
    admissions: yaib-sepsis-demo/eicu_demo/sta.parquet
    outcomes: {path: yaib-sepsis-demo/eicu_demo/outc.parquet, delay: 1}
    treatments:
      path: eicu-demo/medication.csv.gz
      admission: patientunitstayid
      time_unit: minutes
      where:
        drugordercancelled: "No"
        drugname:
          contains: [cillin, cef, penem, floxacin, vanco, azithro, clindamycin, gentamicin,
                     metronidazole, linezolid, aztreonam, zosyn, levaquin, rocephin, flagyl]
    public: true
columns:
  admission: stay_id
  time: time
  label: {column: label, lead: 6}
  treated: drugorderoffset
  age: age
  sex: sex
  channels:
    {HR: hr, O2Sat: o2sat, Temp: temp, SBP: sbp, MAP: map, DBP: dbp, Resp: resp, BUN: bun,
     FiO2: {column: fio2, unit: "%"}, Creatinine: crea, Lactate: lact, WBC: wbc, Platelets: plt}
families:
  physiology: {of: [values, dynamics, bedside], label: Measured values}
models:
  boosted: {kind: boosted, features: physiology}
  news: {kind: rule, rule: news, threshold: 7, baseline: false}
alerts: {consecutive: 2, mute: 8}
boundaries:
  third_site: {source: A, target: eicu_demo}
