"""Cleaned benchmarks and result tables as files."""
