# Death in hospital, on the tables of the OMOP Common Data Model 5.3 or 5.4.
name: omop
outcome: {name: death in hospital, horizon: 12}  # CHECK: your outcome, and its table below
sites:
  hospital:
    path:
      # Linked by person and time, since a measurement need not name its visit.
      - {path: measurement.csv, patient: person_id}
    admissions:
      path: visit_occurrence.csv
      where: {visit_concept_id: [9201, 262, 32037]}  # inpatient, by way of emergency, intensive care
    patients: person.csv
    outcomes: {path: death.csv, patient: person_id}
    sex_codes: {female: 8532, male: 8507}
    missing: {unit_concept_id: 0}  # "no matching concept": the value is taken in the channel's unit
columns:
  admission: visit_occurrence_id
  patient: person_id
  time: measurement_datetime
  onset: death_datetime
  admitted: visit_start_datetime
  discharged: visit_end_datetime
  born: year_of_birth
  sex: gender_concept_id
  long:
    code: measurement_concept_id
    value: value_as_number
    unit: unit_concept_id
    units:
      {8541: /min, 8483: /min, 8554: "%", 8876: mmHg, 586323: C, 9289: F, 8840: mg/dL,
       8749: umol/L, 8753: mmol/L, 8848: 10^3/uL, 8961: 10^3/uL, 9444: 10^9/L}
  channels:  # CHECK: concepts of LOINC's usual codes; add those that your site maps to
    HR: 3027018
    O2Sat: 40762499
    Temp: 3020891
    SBP: 3004249
    MAP: 3027598
    DBP: 3012888
    Resp: 3024171
    BUN: 3013682
    Creatinine: [3016723, 3020564]
    Bilirubin_total: [3024128, 3006140]
    Lactate: [3047181, 3014111]
    WBC: [3000905, 3003282]
    Platelets: 3024929
models:
  news: {kind: rule, rule: news}
