"""The parts of the benchmark `costs`: a heavy user's community, and a tour of the catalog."""
