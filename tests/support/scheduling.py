"""How tests are dealt to the workers of `--dist loadgroup --no-loadscope-reorder`."""

from itertools import groupby

import pytest

# These take ten seconds or more to set up, so all the files that use one go to the same worker.
COSTLY_FIXTURES = ("server", "models_extra")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A file stays whole. The long ones go first, so that no worker is left to finish alone."""
    ranks = {}
    for path, tests in groupby(items, lambda item: item.path):
        rank, group = _place(path, own := list(tests))
        for item in own:
            item.add_marker(pytest.mark.xdist_group(group))
            if "models_extra" in item.fixturenames:
                item.add_marker(pytest.mark.drill)
            ranks[item] = rank
    items.sort(key=ranks.get)


def _place(path, tests):
    for rank, fixture in enumerate(COSTLY_FIXTURES):
        if any(fixture in test.fixturenames for test in tests):
            return rank, fixture
    is_quick = not any(test.get_closest_marker(m) for test in tests for m in ("slow", "drill"))
    return len(COSTLY_FIXTURES) + is_quick, f"{path.parent.name}.{path.stem}"
