from tests.access.matrix import EVERYONE, Case

CASES = [Case("GET /api/v1/me", EVERYONE, lambda w: ("/me", None))]
