"""The extended method, M2 (thesis 4.4). Read `matcher` (Algorithm 6), then `sampler` (Algorithm 5) and `start`."""

from ibayes.matchers.extended.matcher import ExtendedMatcher, ExtendedState
from ibayes.matchers.extended.settings import ExtendedSettings

__all__ = ["ExtendedMatcher", "ExtendedSettings", "ExtendedState"]
