# The files that seismometer reads: predictions, and events of every type in one long table.
name: seismometer
outcome: {name: sepsis, horizon: 6}
sites:
  hospital:
    path: predictions.parquet
    # As in seismometer, a row with a time and no Value is an event too.
    outcomes: {path: events.parquet, where: {Type: Sepsis, Value: 1}}
# Its entity is our patient, and its context our admission. With a `context_id`, write:
#   admission: [Id, ContextId], patient: Id
columns: {admission: Id, time: Time, onset: EventTime}
models:
  model: {kind: given, column: Score}
