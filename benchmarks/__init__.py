"""Speed and accuracy, measured against peers in the same run.

docs/explanation/benchmarks.md has the speeds, and docs/explanation/validation.md has the accuracy.
"""
