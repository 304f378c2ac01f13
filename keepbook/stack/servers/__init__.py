"""The stores that can run locally. Each module here has a `SERVER`."""

from collections.abc import Callable

from storage.errors import Unavailable


def answers(ping: Callable[[], None]) -> Callable[[], bool]:
    def is_ready() -> bool:
        try:
            ping()
        except Unavailable:
            return False
        return True

    return is_ready
