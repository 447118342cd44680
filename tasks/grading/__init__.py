"""Graders for open-ended items."""
