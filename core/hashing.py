"""Hashes that are the same in every process and release: stored ids and cache keys depend on them."""

import hashlib
import json


def digest(*parts: object, length: int = 16) -> str:
    """Hex SHA-256 of JSON-like values, cut to `length` characters."""
    text = json.dumps(parts, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(text.encode()).hexdigest()[:length]
