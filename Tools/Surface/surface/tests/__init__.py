"""Run with `python3 -m unittest discover -s Tools/Surface`, after a debug build."""
