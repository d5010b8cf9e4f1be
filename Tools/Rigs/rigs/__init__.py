"""Fault injection for the real `tally`. Each rig injects one kind of fault."""
