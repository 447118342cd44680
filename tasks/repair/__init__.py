"""A model rewrites items, and each rewrite is audited before it counts."""
