"""The engine through which every call to a model or a search service goes."""
