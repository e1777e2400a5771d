"""The parts that explorers are made of.

`Explorer` redraws when a control moves. `Experiment` puts slow work behind a button. `Stepper` walks through the
states of a sampler or a matcher.
"""

from ibayes.explorers.framework.controls import choice, slider, toggle
from ibayes.explorers.framework.explorer import Explorer
from ibayes.explorers.framework.runs import Experiment, Stepper

__all__ = ["Experiment", "Explorer", "Stepper", "choice", "slider", "toggle"]
