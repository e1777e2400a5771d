"""The parts of the matching model (thesis 4.2 and 4.7) that the matchers share, one module each."""
