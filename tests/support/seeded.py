"""Generated examples that are the same in every run. `EXAMPLES_TIMES=20 pytest ...` tries twenty times as many."""

import os

from hypothesis import HealthCheck, settings


def seeded(examples, **options):
    return settings(
        max_examples=examples * int(os.environ.get("EXAMPLES_TIMES", "1")),
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
        **options,
    )
