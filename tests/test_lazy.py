import subprocess
import sys
from collections import Counter
from importlib import import_module

import pytest

from ibayes._lazy import topics


@pytest.mark.parametrize("package", ["ibayes.plots", "ibayes.explorers", "ibayes.course.exercises"])
def test_each_name_has_one_meaning(package):
    module = import_module(package)
    names = Counter([*dir(module), *topics(package)])
    assert [name for name, count in names.items() if count > 1] == []
    assert all(callable(getattr(module, name)) for name in dir(module))
    with pytest.raises(AttributeError, match="no_such_thing"):
        module.no_such_thing  # noqa: B018


def test_listing_the_names_loads_nothing_heavy():
    code = "import sys, ibayes; assert dir(ibayes.plots) and dir(ibayes.explorers); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], check=True, capture_output=True, text=True).stdout.split()
    assert not {"matplotlib", "ipywidgets"} & set(loaded)
