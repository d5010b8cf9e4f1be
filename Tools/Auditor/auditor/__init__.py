"""Checks a store against the manual's Format page. It shares no code with Tallybook."""
