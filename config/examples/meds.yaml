# MEDS 0.4: long data, and predictions with their labels. A subject with no label is left out.
# With labels but no predictions, name their file as `outcomes` in place of `predictions`.
name: meds
outcome: {name: the task's event, horizon: 6}
sites:
  hospital:
    path: data  # the folder of shards, or the dataset's root
    predictions: {path: predictions.parquet, time: prediction_time}
columns:
  admission: subject_id
  time: time
  label: {column: boolean_value, lead: 6}  # the task's window, in hours
  # Each subject is one stay, unless codes cut it into several. Codes match by their first parts.
  # admitted: {code: HOSPITAL_ADMISSION}
  # discharged: {code: HOSPITAL_DISCHARGE}
  # born: {code: MEDS_BIRTH}
  # sex: {code: GENDER}
  # onset: {code: MEDS_DEATH}  # in place of `label`, which only brackets the event's time
  long: {code: code, value: numeric_value}
  channels:  # a channel, and its code in your data
    HR: LOINC/8867-4
    Resp: LOINC/9279-1
    Temp: {column: LOINC/8310-5, unit: C}
models:
  model: {kind: given, column: predicted_boolean_probability, probability: true}
