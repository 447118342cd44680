"""Thresholds that fail a run, and the webhook that tells of it."""
