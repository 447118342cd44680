"""The HTML report, and each benchmark's verdict in words. All of it is read from the published tables."""
