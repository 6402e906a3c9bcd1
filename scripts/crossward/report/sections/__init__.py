"""One module a section of the report. Each has `build(results)`, and computes no estimate."""
