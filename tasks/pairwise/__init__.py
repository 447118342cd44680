"""Rating models by a judge that compares their free-form answers."""
