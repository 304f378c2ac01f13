"""The parts of a run. Each module here has `ORDER`, its place in the run, and `measure(bench)`, which yields rows."""
