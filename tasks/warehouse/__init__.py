"""DuckDB: a workspace per benchmark, the private store, and publishing."""
