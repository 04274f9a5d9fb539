"""Speed and accuracy, measured against peers in the same run. docs/benchmarks.md has the figures."""
