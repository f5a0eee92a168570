"""Timings beside their peers; see docs/performance.md. Run with ``python -m benchmarks``."""
