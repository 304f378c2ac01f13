"""Explains a customer's alerts to a risk officer."""

from typing import Any

from domain.access import policy
from domain.agents.declaring import Agent, Answer, Note, Result, Scope, Tool
from domain.agents.tools import EXACT_FACTS, GO_WITHOUT, PAST_CASES, RECALL, Query, past_cases
from domain.risk import alerts

PROMPT = """You help a risk officer. Explain each of the customer's alerts from its evidence and from their memories,
and suggest what to check next. Cite alerts by their ids. If there is no alert, say so."""


def read_alerts(scope: Scope, _: object) -> Result:
    found = alerts.of_customer(scope.caller, scope.customer_id)
    said = [e for alert in found for e in alert.evidence if e["type"] == "memory" and "key" in e]
    return Result(
        [
            {
                **{name: getattr(alert, name) for name in ("id", "rule", "severity", "status", "evidence")},
                "summary": scope.say(alert.summary, alert.summary_zh),
                "cleared": alert.cleared_at is not None,
            }
            for alert in found
        ],
        [
            *({"type": "alert", "id": alert.id, "rule": alert.rule} for alert in found),
            *({"type": "memory", "id": memory["id"], "key": memory["key"]} for memory in said),
        ],
        [memory["id"] for memory in said],
        [Note("alert", alert.summary, {"alert": alert.id, "rule": alert.rule}) for alert in found],
    )


def precedents(scope: Scope, _: object) -> Result:
    """Cases like the alerts, which the question seldom describes."""
    summaries = " ".join(alert["summary"] for alert in scope.results["alerts"].data)
    return past_cases(scope, Query(query=summaries[:1000])) if summaries else Result([])


def _explained(scope: Scope, alert: dict[str, Any]) -> str:
    quotes = [f"“{evidence['quote']}”" for evidence in alert["evidence"] if "quote" in evidence]
    said = [scope.say(f"The customer said: {quote}", f"客户曾说：{quote}") for quote in quotes]
    ended = [scope.say("Its cause has since ended.", "其成因现已消除。")] if alert["cleared"] else []
    return " ".join([f"- #{alert['id']} {alert['rule']} ({alert['severity']}): {alert['summary']}", *said, *ended])


def plain(scope: Scope) -> Answer:
    found, cases = scope.results["alerts"], scope.results["precedents"]
    count = len(found.data)
    if not count:
        return Answer(scope.say("This customer has no open alert.", "该客户没有未关闭的预警。"))
    lines = [
        scope.say(f"Open alerts: {count}", f"未关闭的预警：{count}条"),
        *(_explained(scope, a) for a in found.data),
    ]
    for case in cases.data[:1]:
        lines.append(
            scope.say("In a similar case: {action} → {outcome}", "类似案例：{action} → {outcome}").format(**case)
        )
    return Answer("\n".join(lines), [*found.sources, *cases.sources[:1]])


AGENTS = [
    Agent(
        "risk",
        PROMPT,
        policy.RUN_RISK,
        briefing=(
            Tool("alerts", "List the customer's open alerts.", read_alerts, masked=False),
            Tool("precedents", "Find cases like these alerts.", precedents, fallback=GO_WITHOUT),
        ),
        tools=(RECALL, EXACT_FACTS, PAST_CASES),
        recalls=True,
        plain=plain,
    )
]
