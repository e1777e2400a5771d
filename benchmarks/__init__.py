"""Speed measurements. Run them with `python -m benchmarks`; docs/performance.md has the results."""
