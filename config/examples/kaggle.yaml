# PhysioNet 2019 as Kaggle's single CSV. It names no hospital, but B's ids are above 100000.
name: kaggle
outcome: {name: sepsis, horizon: 6, after_onset: challenge}
sites:
  A:
    path: Dataset.csv
    where: {Patient_ID: {max: 100000}}
    sex_codes: {female: 0, male: 1}
    public: true
  B:
    path: Dataset.csv
    where: {Patient_ID: {min: 100001}}
    sex_codes: {female: 0, male: 1}
    public: true
columns:
  admission: Patient_ID
  time: ICULOS
  label: {column: SepsisLabel, lead: 6}
  hospital_admitted: HospAdmTime
  unit: {MICU: Unit1, SICU: Unit2}
  age: Age
  sex: Gender
  channels:
    [HR, O2Sat, Temp, SBP, MAP, DBP, Resp, EtCO2, BaseExcess, HCO3, FiO2, pH, PaCO2, SaO2, AST,
     BUN, Alkalinephos, Calcium, Chloride, Creatinine, Bilirubin_direct, Glucose, Lactate,
     Magnesium, Phosphate, Potassium, Bilirubin_total, TroponinI, Hct, Hgb, PTT, WBC, Fibrinogen,
     Platelets]
models:
  boosted: {kind: boosted}
boundaries:
  hospital: {source: A, target: B}
