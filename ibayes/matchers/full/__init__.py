"""The full method, M3 (thesis 4.5). Read `matcher` (Algorithm 8), then `sampler` (Algorithm 7), `start` and `pool`."""

from ibayes.matchers.full.kernels import select_kernels
from ibayes.matchers.full.matcher import FullMatcher
from ibayes.matchers.full.sampler import FullStep
from ibayes.matchers.full.settings import FullSettings
from ibayes.matchers.full.state import FullState

__all__ = ["FullMatcher", "FullSettings", "FullState", "FullStep", "select_kernels"]
