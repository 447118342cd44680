"""Checks of the family `duplicate`."""
