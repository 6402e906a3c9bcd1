# A model fitted on PhysioNet's hospitals A and B together, audited on YAIB's open eICU demo.
# Set `data` to the folder that holds physionet2019/ and yaib-sepsis-demo/.
name: two-sources
outcome: {name: sepsis, horizon: 6}
sites:
  A: {format: physionet, path: physionet2019/training_setA, public: true}
  B: {format: physionet, path: physionet2019/training_setB, public: true}
  eicu_demo:  # a row is stamped with the start of its hour, so `delay` moves it to the end
    path: {path: yaib-sepsis-demo/eicu_demo/dyn.parquet, delay: 1}
    admissions: yaib-sepsis-demo/eicu_demo/sta.parquet
    outcomes: {path: yaib-sepsis-demo/eicu_demo/outc.parquet, delay: 1}
    public: true
columns:
  admission: stay_id
  time: time
  label: {column: label, lead: 6}
  age: age
  sex: sex
  channels:  # no troponin: YAIB has T, where the dictionary has I
    {HR: hr, O2Sat: o2sat, Temp: temp, SBP: sbp, MAP: map, DBP: dbp, Resp: resp, BaseExcess: be,
     HCO3: bicar, FiO2: {column: fio2, unit: "%"}, pH: ph, PaCO2: pco2, AST: ast, BUN: bun,
     Alkalinephos: alp, Calcium: ca, Chloride: cl, Creatinine: crea, Bilirubin_direct: bili_dir,
     Glucose: glu, Lactate: lact, Magnesium: mg, Phosphate: phos, Potassium: k,
     Bilirubin_total: bili, Hgb: hgb, PTT: ptt, WBC: wbc, Fibrinogen: fgn, Platelets: plt}
models:
  boosted: {kind: boosted}
boundaries:
  pooled: {source: [A, B], target: eicu_demo, in_depth: false}
