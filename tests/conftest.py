"""Settings for the whole suite."""

import os

from hypothesis import settings

os.environ.setdefault("MPLBACKEND", "Agg")

# The same examples on every run, and no deadline, which a busy machine would miss.
settings.register_profile("repeatable", derandomize=True, deadline=None, database=None)
settings.load_profile("repeatable")
# For a checked build: pytest tests/kernels --hypothesis-profile=thorough
settings.register_profile("thorough", settings.get_profile("repeatable"), max_examples=1000)
