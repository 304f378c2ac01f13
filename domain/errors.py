"""Refusals that a caller can act on. Their texts are ours, and never quote the request."""


class Problem(Exception):
    def __init__(self, code: str, detail: str) -> None:
        super().__init__(detail)
        self.code = code
        self.detail = detail


class Unauthenticated(Problem):
    pass


class Forbidden(Problem):
    pass


class NotFound(Problem):
    def __init__(self, what: str) -> None:
        super().__init__("not_found", f"There is no such {what}.")


class WrongState(Problem):
    pass


class Stale(Problem):
    pass


class TooLarge(Problem):
    pass


class TooMany(Problem):
    pass


class Invalid(Problem):
    def __init__(self, field: str, reason: str, code: str = "invalid") -> None:
        super().__init__(code, f"{field}: {reason}")
        self.field = field
        self.reason = reason
