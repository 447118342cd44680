"""Measuring checks and judges against people's labels."""
