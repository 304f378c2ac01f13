"""Long polling."""

import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


def wait_for(look: Callable[[], T], is_final: Callable[[T], bool], seconds: float) -> T:
    """Look until the answer is final or time is up: often at first, since most work takes a few milliseconds."""
    started = time.monotonic()
    while not is_final(answer := look()) and (waited := time.monotonic() - started) < seconds:
        time.sleep(min(max(0.008, waited / 8), 0.5, seconds - waited))
    return answer
