"""What changed since each benchmark's previous audit, and why."""
