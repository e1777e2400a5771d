"""Static pictures: data in, a matplotlib ``Figure`` out.

Every public function of a topic module is offered here by name, and ``dir(ibayes.plots)`` lists them. The figures
show themselves in Jupyter and are saved with ``figure.savefig(path)``. None touches pyplot or ``rcParams``.
"""

from ibayes._lazy import offer

__getattr__, __dir__ = offer(__name__)
