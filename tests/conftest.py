import os
from pathlib import Path

import pytest

pytest_plugins = [f"tests.fixtures.{path.stem}" for path in sorted(Path(__file__).with_name("fixtures").glob("*.py"))]

# Tests never use the developer's own stack.
for name in [name for name in os.environ if name.startswith("KEEPBOOK_")]:
    if name not in ("KEEPBOOK_CACHE_DIR", "KEEPBOOK_CONDA_CHANNEL"):
        del os.environ[name]


def pytest_addoption(parser):
    parser.addoption("--keep-stores", metavar="DIR", help="Leave the stores running in DIR, and reuse them next time.")


def pytest_xdist_auto_num_workers(config):
    """Each worker has stores of its own."""
    return 0 if config.getoption("--keep-stores") else 2


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A file stays with one worker, and so do all files that use the whole stack, which is then started once."""
    whole = {item.path for item in items if "stack" in item.fixturenames}
    for item in items:
        item.add_marker(pytest.mark.xdist_group("stack" if item.path in whole else item.location[0]))
