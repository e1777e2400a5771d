"""Compiled inner loops: arrays in, arrays out, no policy. Their Python callers check the arguments."""
