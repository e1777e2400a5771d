"""Live pictures for Jupyter: each explorer is one call, and puts controls over a function of ``ibayes.plots``.

``dir(ibayes.explorers)`` lists them. To build another, see ``ibayes.explorers.framework``.
"""

from ibayes._lazy import offer

__getattr__, __dir__ = offer(__name__)
