"""File formats: from a path to records with line numbers, whatever the records mean."""
