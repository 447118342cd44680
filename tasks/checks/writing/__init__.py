"""Checks of the family `writing`."""
