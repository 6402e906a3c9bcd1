# Death in hospital, on the tables of CLIF 2, the Common Longitudinal ICU data Format.
name: clif
outcome: {name: death in hospital, horizon: 12}  # CHECK: your outcome, and its table below
sites:
  hospital:
    path:
      - path: clif_vitals.parquet
        long: {code: vital_category, value: vital_value}
      - path: clif_labs.parquet
        time: lab_result_dttm  # a model cannot know a result before it is back
        long: {code: lab_category, value: lab_value_numeric}
    admissions: clif_hospitalization.parquet
    patients: clif_patient.parquet
    transfers: {path: clif_adt.parquet, time: in_dttm}
    outcomes: {path: clif_hospitalization.parquet, where: {discharge_category: Expired}}
columns:
  admission: hospitalization_id
  patient: patient_id
  time: recorded_dttm
  onset: discharge_dttm  # read from `outcomes`, so only for those who died
  admitted: admission_dttm
  discharged: discharge_dttm
  unit: location_category
  age: age_at_admission
  sex: sex_category
  subgroups: {race: race_category, ethnicity: ethnicity_category}
  channels:  # CLIF fixes each category's unit, and these are the same as Crossward's
    {HR: heart_rate, O2Sat: spo2, Temp: temp_c, SBP: sbp, MAP: map, DBP: dbp,
     Resp: respiratory_rate, HCO3: bicarbonate, pH: ph_arterial, PaCO2: pco2_arterial,
     SaO2: so2_arterial, AST: ast, BUN: bun, Alkalinephos: alkaline_phosphatase,
     Calcium: calcium_total, Chloride: chloride, Creatinine: creatinine,
     Bilirubin_direct: bilirubin_conjugated, Glucose: glucose_serum, Lactate: lactate,
     Magnesium: magnesium, Phosphate: phosphate, Potassium: potassium,
     Bilirubin_total: bilirubin_total, Hgb: hemoglobin, PTT: ptt, WBC: wbc,
     Platelets: platelet_count}
models:
  news: {kind: rule, rule: news}
