"""Two versions of a benchmark, item by item."""
