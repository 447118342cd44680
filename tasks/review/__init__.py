"""Sheets that go out to people, and come back as labels."""
