"""What several stages need to know about benchmark text."""
