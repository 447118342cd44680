"""Models' answers: a reader for each tool, and the join that puts their rows on the benchmark's items."""
