"""Times this project beside its peers. `python -m benchmarks --help` says how; docs/speed.md has the results."""
