"""Prompts, rules, the benchmark catalogue and the bundled example."""
