from tests.access.matrix import READERS, ROLES, WRITERS, Case, any_
from tests.access.routes.core import ADMINS, V1, C, read

PRODUCT = {"name": "Bond fund", "class": "bond", "risk_level": "R2"}
FIRM = any_(*ROLES) | {"application"}


def listed_product(w, action=""):
    w.api.admin.put("/products/ACCESS", PRODUCT)
    return f"/products/ACCESS{action}", None


CASES = [
    Case(f"POST {C}/events", WRITERS, lambda w: (f"{w.C}/events", {"type": "assessment", "investor_type": "C3"})),
    Case(f"GET {C}/events", READERS, lambda w: (f"{w.C}/events?type=trade", None)),
    read("/holdings"),
    read("/graph"),
    Case(f"PUT {V1}/products/<code>", ADMINS, lambda w: ("/products/ACCESS", PRODUCT)),
    Case(f"POST {V1}/products/<code>/withdraw", ADMINS, lambda w: listed_product(w, "/withdraw")),
    Case(f"POST {V1}/products/<code>/reinstate", ADMINS, lambda w: listed_product(w, "/reinstate")),
    Case(f"GET {V1}/products/<code>", FIRM, listed_product),
    Case(f"GET {V1}/products", FIRM, lambda w: ("/products", None)),
    Case(f"POST {V1}/recall", any_("advisor", "risk", "admin"), lambda w: ("/recall", {"query": "tea"})),
]
