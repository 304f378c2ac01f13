import subprocess
import sys

import pytest

FIRST_USES = """
import sys

from storage import vectors, warmup
from storage.models import language
from storage.models.embedder import embedder

warmup.import_libraries()
before = set(sys.modules)
warmup.start().join()
language.ask_for_json("Answer.", "Hello")
embedder().embed(["Hello"])
vectors.MEMORIES.ids(1)
print(*sorted({name.partition(".")[0] for name in sys.modules.keys() - before} - sys.stdlib_module_names))
"""


@pytest.mark.parametrize("local", [True, False], ids=["local embedder", "endpoint"])
def test_threads_have_no_library_left_to_import(model, configure, local):
    if not local:
        configure(embedding_url=model.url)
    imported = set(subprocess.check_output([sys.executable, "-c", FIRST_USES], text=True).split())
    assert imported <= {"grpc"}  # It imports parts of itself for its first channel, which is made under a lock.
    assert len(model.requests) == 1
