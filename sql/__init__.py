"""Table declarations, marts, migrations and example queries."""
