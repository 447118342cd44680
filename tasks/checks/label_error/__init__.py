"""Checks of the family `label_error`."""
