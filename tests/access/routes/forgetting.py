from tests.access.matrix import Case, any_
from tests.support.api import unique

V1 = "/api/v1"
C = f"{V1}/customers/<customer>"
M = f"{C}/memories/<memory>"
OWNERS = {"customer", "application"}
ADMINS = any_("admin")


def review(step, confirmed=False):
    def request(w):
        own = w.callers["customer"]
        path = f"{w.C}/memories/{own.post(f'{w.C}/memories', {'key': f'note:{unique()}', 'value': 'Tea'})['id']}"
        if confirmed:
            own.post(f"{path}/confirm")
        return f"{path}/{step}", None

    return request


CASES = [
    Case(f"GET {V1}/candidates", ADMINS, lambda w: ("/candidates", None)),
    Case(f"POST {M}/confirm", {"customer"}, review("confirm")),
    Case(f"POST {M}/approve", ADMINS, review("approve", confirmed=True)),
    Case(f"POST {M}/reject", ADMINS | {"customer"}, review("reject")),
    Case(f"DELETE {M}", OWNERS, lambda w: (f"{w.C}/memories/{w.memory()}", None)),
    Case(f"POST {C}/erasure", OWNERS | ADMINS, lambda w: (f"{w.C}/erasure", {"mode": "delete"})),
    Case(f"GET {C}/export", OWNERS, lambda w: (f"{w.C}/export", None)),
]
