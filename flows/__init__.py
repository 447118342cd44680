"""Prefect flows, each readable as the list of its steps."""
