"""Failures whose `code` is safe to store and to log."""


class Failure(Exception):
    """A failure with a fixed code. Anything else is recorded by its class name."""

    def __init__(self, code: str) -> None:
        super().__init__(code)
        self.code = code


class Postponed(Failure):
    """The work cannot run yet. Its event waits, and spends no try."""

    def __init__(self, code: str, seconds: float) -> None:
        super().__init__(code)
        self.seconds = seconds


class Unavailable(Postponed):
    """A store or model endpoint is down."""

    def __init__(self, store: str) -> None:
        super().__init__(f"{store.upper()}_UNAVAILABLE", seconds=2)
        self.store = store


class NotConfigured(Unavailable):
    def __str__(self) -> str:
        return f'KEEPBOOK_{self.store.upper()}_URL is not set. For the local stack, run: eval "$(keepbook env)"'


def code_of(error: BaseException) -> str:
    return error.code if isinstance(error, Failure) else type(error).__name__
