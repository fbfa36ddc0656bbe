"""Folders of results: their records, and what the results in them depend on."""
