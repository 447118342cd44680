"""Statistics over the marts."""
