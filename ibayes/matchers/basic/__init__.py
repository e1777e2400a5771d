"""The basic method, M1 (thesis 4.3). Read `matcher` (Algorithm 4), `posterior`, `prior`, then `smc` (Algorithm 3)."""

from ibayes.matchers.basic.matcher import BasicMatcher, BasicState, BasicStep
from ibayes.matchers.basic.settings import BasicSettings

__all__ = ["BasicMatcher", "BasicSettings", "BasicState", "BasicStep"]
