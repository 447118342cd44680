"""Checks of the family `shortcut`."""
