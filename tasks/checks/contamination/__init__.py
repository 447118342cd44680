"""Checks of the family `contamination`."""
