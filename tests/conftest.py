import os
from pathlib import Path

pytest_plugins = [f"tests.fixtures.{path.stem}" for path in sorted(Path(__file__).with_name("fixtures").glob("*.py"))]

# Tests never use the developer's own stack.
for name in [name for name in os.environ if name.startswith("KEEPBOOK_")]:
    if name not in ("KEEPBOOK_CACHE_DIR", "KEEPBOOK_CONDA_CHANNEL"):
        del os.environ[name]


def pytest_addoption(parser):
    parser.addoption("--keep-stores", metavar="DIR", help="Leave the stores running in DIR, and reuse them next time.")
