"""An alert in a sentence, in English and in Chinese. It names business records only, never a memory's words."""

from collections.abc import Sequence
from typing import Any

_SENTENCES = {
    "holding_above_level": (
        "Holds {holding[name]} ({holding[risk_level]}), above the assessed level {assessment[investor_type]}.",
        "持有{holding[name]}（{holding[risk_level]}），超出测评等级{assessment[investor_type]}。",
    ),
    "assessment_expired": (
        "The risk assessment ({assessment[investor_type]}) expired on {assessment[expires_on]}.",
        "风险测评（{assessment[investor_type]}）已于{assessment[expires_on]}过期。",
    ),
    "assessment_missing": ("Holds products without a risk assessment.", "持有产品，但没有风险测评。"),
    "preference_mismatch": (
        "The stated risk preference is at odds with the assessed level {assessment[investor_type]}.",
        "自述的风险偏好与测评等级{assessment[investor_type]}不符。",
    ),
    "avoided_holding": (
        "Holds {holding[name]}, which goes against a stated preference.",
        "持有{holding[name]}，与自述的偏好相悖。",
    ),
    "cash_need_in_lockup": (
        "A stated cash need falls before {holding[name]} unlocks on {holding[locked_until]}.",
        "自述的用款日期早于{holding[name]}的解锁日{holding[locked_until]}。",
    ),
    "concentration": (
        "{holding[name]} makes up {holding[share]:.0%} of the holdings.",
        "{holding[name]}占持仓的{holding[share]:.0%}。",
    ),
}
RULES = tuple(_SENTENCES)


def summaries(rule: str, evidence: Sequence[dict[str, Any]]) -> tuple[str, str]:
    records = {record["type"]: record for record in evidence}
    english, chinese = _SENTENCES[rule]
    return english.format_map(records), chinese.format_map(records)
