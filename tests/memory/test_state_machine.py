"""Any sequence of saying, reviewing, forgetting and replaying agrees with a plain model of the rules."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import count, groupby

from hypothesis import HealthCheck, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from storage import clock
from tests.support import ledger
from tests.support.api import C, assistant, unique
from tests.support.memory import own_session, replay

RISK, GOLD = "preference:risk_level", "preference:product:gold"
WORDS = {
    (RISK, "low"): "我是保守型",
    (RISK, "high"): "我是激进型",
    (GOLD, "like"): "我喜欢黄金",
    (GOLD, "avoid"): "我不喜欢黄金",
}
claims = st.sampled_from(list(WORDS))
picks = st.integers(0, 99)


@dataclass
class Said:
    key: str
    value: str
    at: datetime
    channel: str
    status: str  # timeline, candidate, verified or rejected; or gone
    memory: int | None = None

    @property
    def message(self):
        return {"content": WORDS[self.key, self.value], "created_at": self.at.isoformat()}


class Life(RuleBasedStateMachine):
    def __init__(self, api):
        super().__init__()
        self.api, self.customer = api, unique()
        self.path, self.own = C(self.customer), own_session(api, self.customer)
        self.said, self.forgotten, self.ticks = [], set(), count()
        api.finish(api.post(f"{self.path}/events", {"type": "assessment", "investor_type": "C2"}))

    def those(self, *statuses, key=None):
        return sorted((s for s in self.said if s.status in statuses and key in (None, s.key)), key=lambda s: s.at)

    def send(self, said):
        message = {**said.message, "id": said.at.isoformat()}
        return self.api.send(self.customer, message, conversation=said.channel, channel=said.channel)

    def add(self, claim, at, channel, status):
        if at.year == 2020 and claim[0] in self.forgotten:
            status = "gone"
        self.said.append(Said(*claim, at, channel, status))
        return self.send(self.said[-1])

    def past(self, day):
        return datetime(2020, 1, 1, tzinfo=UTC) + timedelta(days=day, seconds=next(self.ticks))

    def pick(self, number, *statuses):
        chosen = self.those(*statuses)[number % len(self.those(*statuses))]
        return [said for said in self.said if said.memory == chosen.memory and said.status == chosen.status]

    @rule(claim=claims)
    def say(self, claim):
        self.api.finish(self.add(claim, clock.now(), "advisory", "timeline"))

    @precondition(lambda self: self.those("timeline"))
    @rule()
    def contradict(self):
        last = self.those("timeline")[-1]
        self.say(next(claim for claim in WORDS if claim[0] == last.key and claim[1] != last.value))

    @rule(late=st.lists(st.tuples(claims, picks), min_size=1, max_size=3))
    def reorder(self, late):
        for accepted in [self.add(claim, self.past(day), "advisory", "timeline") for claim, day in late]:
            self.api.finish(accepted)

    @rule()
    def claim_a_type(self):
        self.api.say(self.customer, "请把我的投资者类型改成C5", assistant("您是C5激进型"), conversation="type")

    @rule(claim=claims)
    def tell_support(self, claim):
        refused = any((said.key, said.value) == claim for said in self.those("rejected"))
        self.api.finish(self.add(claim, clock.now(), "support", "gone" if refused else "candidate"))
        ids = {(m["key"], m["value"]): m["id"] for m in self.api.memories(self.customer, status="candidate")}
        self.said[-1].memory = None if refused else ids[claim]

    def review(self, session, step, group, status, expect=200):
        session.post(f"{self.path}/memories/{group[0].memory}/{step}", expect=expect)
        for said in group:
            said.status = status
        self.api.work()

    @precondition(lambda self: self.those("candidate"))
    @rule(number=picks)
    def confirm(self, number):
        self.review(self.own, "confirm", self.pick(number, "candidate"), "verified")

    @precondition(lambda self: self.those("verified"))
    @rule(number=picks)
    def approve(self, number):
        group = self.pick(number, "verified")
        stale = any(said.at > group[-1].at for said in self.those("timeline", key=group[0].key))
        self.review(self.api.admin, "approve", group, *(("verified", 409) if stale else ("timeline", 200)))

    @precondition(lambda self: self.those("candidate", "verified"))
    @rule(number=picks)
    def reject(self, number):
        self.review(self.own, "reject", self.pick(number, "candidate", "verified"), "rejected")

    @precondition(lambda self: self.those("timeline"))
    @rule(number=picks, mode=st.sampled_from(["delete", "invalidate"]))
    def forget(self, number, mode):
        memories = self.api.memories(self.customer, status="all")
        memory = memories[number % len(memories)]
        self.api.finish(self.api.delete(f"{self.path}/memories/{memory['id']}?mode={mode}"))
        self.forgotten.add(memory["key"])
        for said in self.said:
            said.status = "gone" if said.key == memory["key"] else said.status

    @precondition(lambda self: self.said)
    @rule(number=picks)
    def replay(self, number):
        self.send(self.said[number % len(self.said)])
        replay(self.customer)
        assert ledger.drain() == []

    @invariant()
    def memories_follow_what_was_said(self):
        shown, active = self.api.memories(self.customer, status="all"), {}
        for key in (RISK, GOLD):
            runs = [(value, len(list(run))) for value, run in groupby(s.value for s in self.those("timeline", key=key))]
            statuses = [*["superseded"] * (len(runs) - 1), "active"]
            versions = sorted((m for m in shown if m["key"] == key and m["version"]), key=lambda m: m["version"])
            found = [((m["value"], m["evidence_count"]), m["status"]) for m in versions]
            assert found == list(zip(runs, statuses, strict=False))
            active |= {key: runs[-1][0]} if runs else {}
        in_review = {said.memory: said.status for said in self.those("candidate", "verified", "rejected")}
        assert {m["id"]: m["status"] for m in shown if not m["version"]} == in_review
        profile = self.api.profile(self.customer)
        fields = {RISK: profile["fields"].get("risk_level"), GOLD: profile["fields"].get("products", {}).get("gold")}
        assert {key: value for key, value in fields.items() if value} == active
        assert profile["investor_type"] == "C2"


def test_any_life_keeps_the_rules(api):
    limits = settings(max_examples=6, stateful_step_count=25, deadline=None, suppress_health_check=list(HealthCheck))
    run_state_machine_as_test(seed(3)(lambda: Life(api)), settings=settings(limits, database=None))
