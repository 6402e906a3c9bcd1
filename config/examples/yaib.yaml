# A sepsis cohort in YAIB's layout. With no boundary, the site is audited alone.
name: yaib
outcome: {name: sepsis, horizon: 6}
sites:
  cohort:  # a row is stamped with the start of its hour, so `delay` moves it to the end
    path: {path: dyn.parquet, delay: 1}
    outcomes: {path: outc.parquet, delay: 1}
    admissions: sta.parquet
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
