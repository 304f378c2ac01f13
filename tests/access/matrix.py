"""The callers and cases of the access test. Each module in `routes` lists its subject's `CASES`."""

from collections.abc import Callable
from dataclasses import dataclass

from tests.support.api import C, unique

ROLES = ("advisor", "risk", "operator", "admin")
# A bare role is assigned to the customer. The namesake is an unassigned advisor whose id is the customer's.
STAFF = {*ROLES, *(f"unassigned {role}" for role in ROLES), "namesake"}
EVERYONE = {*STAFF, "customer", "other customer", "visitor", "application"}
READERS = {"customer", "application", "advisor", "risk", "admin"}
WRITERS = {"application", "advisor"}


def any_(*roles):
    """Staff with one of these roles, assigned or not."""
    return {*roles, *(f"unassigned {role}" for role in roles), *(["namesake"] if "advisor" in roles else [])}


@dataclass(frozen=True)
class Case:
    """`request` takes the world, makes what the route needs, and returns the path and the JSON body (or bytes)."""

    route: str
    allowed: set[str]
    request: Callable
    note: str = ""


class World:
    def __init__(self, api):
        self.api, self.customer = api, unique()
        self.C = C(self.customer)
        self.callers = {
            "customer": api.session("customer", self.customer),
            "other customer": api.session("customer", unique()),
            "visitor": api.session("visitor", self.customer),
            "application": api.session("application", "another"),
            "namesake": api.session("staff", self.customer, "advisor"),
            **{role: api.staff(role, self.customer) for role in ROLES},
            **{f"unassigned {role}": api.staff(role) for role in ROLES},
        }

    def memory(self):
        return self.api.post(f"{self.C}/memories", {"key": f"note:{unique()}", "value": "Likes tea"})["id"]
