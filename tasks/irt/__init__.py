"""Item response theory: what the models' answers say about each item."""
