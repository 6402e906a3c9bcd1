"""One module a section of the report. Each has `build(study)`, and computes no estimate."""
