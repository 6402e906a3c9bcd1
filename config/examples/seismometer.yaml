# The files that seismometer reads: predictions, and events of every type in one long table.
name: seismometer
outcome: {name: sepsis, horizon: 6}
sites:
  hospital:
    path: predictions.parquet
    outcomes: {path: events.parquet, where: {Type: Sepsis, Value: 1}}
columns: {admission: Id, time: Time, onset: EventTime}
models:
  model: {kind: given, column: Score}
