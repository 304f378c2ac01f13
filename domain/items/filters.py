"""Mem0's and LangGraph's filters, as tests on a record. What they cannot express is refused, never passed over."""

import operator
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from domain.errors import Invalid

Test = Callable[[Any], bool]
Bound = set[tuple[str, str | None]]  # Ids by field, with None for "any".

ENTITIES = ("user_id", "agent_id", "app_id", "run_id")
ANY = "*"
_TIMES = ("created_at", "updated_at")
_UNSUPPORTED = ("categories", "feedback", "feedback_reason")


def _ordered(compare: Callable[[Any, Any], bool]) -> Callable[[Any, Any], bool]:
    def test(value: Any, operand: Any) -> bool:
        with suppress(TypeError):  # A missing value, or one of another type, is neither larger nor smaller.
            return compare(value, operand)
        return False

    return test


_OPERATORS: dict[str, Callable[[Any, Any], bool]] = {
    "eq": operator.eq,
    "ne": operator.ne,
    **{name: _ordered(getattr(operator, name.replace("te", "e"))) for name in ("gt", "gte", "lt", "lte")},
    "in": lambda value, operand: value in operand,
    "nin": lambda value, operand: value not in operand,
    "contains": _ordered(operator.contains),
    "icontains": lambda value, operand: isinstance(value, str) and str(operand).casefold() in value.casefold(),
}


def _all(tests: list[Test]) -> Test:
    return lambda value: all(test(value) for test in tests)


def _at(name: str, test: Test) -> Test:
    return lambda record: isinstance(record, Mapping) and test(record.get(name))


def _comparison(where: str, name: str, operand: Any) -> Test:
    if name not in _OPERATORS:
        raise Invalid(f"{where}.{name[:64]}", f"Not supported. The operators are: {', '.join(_OPERATORS)}.")
    if name in ("in", "nin") and not isinstance(operand, list):
        raise Invalid(f"{where}.{name}", "Takes a list.")
    return lambda value: _OPERATORS[name](value, operand)


def for_store(wanted: Any) -> Test:
    """LangGraph's: a value to equal, fields to match, or operators such as `$gt`."""
    if not isinstance(wanted, dict):
        return _comparison("filter", "eq", wanted)
    return _all(
        [
            _comparison("filter", name[1:], inner) if name.startswith("$") else _at(name, for_store(inner))
            for name, inner in wanted.items()
        ]
    )


def _time(where: str, value: Any) -> datetime:
    try:
        time = datetime.fromisoformat(value)
    except (TypeError, ValueError) as error:
        raise Invalid(where, "Takes a date or time in ISO 8601.") from error
    return time if time.tzinfo else time.replace(tzinfo=UTC)


def _operators(wanted: Any) -> dict[str, Any]:
    return wanted if isinstance(wanted, dict) else {"in" if isinstance(wanted, list) else "eq": wanted}


def _as_ids(wanted: Any) -> Any:
    """A whole number stands for its digits, as it did when the memory was added."""
    if isinstance(wanted, dict):
        return {name: _as_ids(operand) for name, operand in wanted.items()}
    if isinstance(wanted, list):
        return [_as_ids(id) for id in wanted]
    return str(wanted) if type(wanted) is int else wanted


def _condition(field: str, wanted: Any) -> Test:
    where = f"filters.{field[:64]}"
    if wanted == ANY:
        return lambda value: value is not None
    if wanted == {}:
        raise Invalid(where, "Needs a value or an operator.")
    operands = _operators(wanted).items()
    return _all([_comparison(where, name, _time(where, x) if field in _TIMES else x) for name, x in operands])


def _parts(name: str, wanted: Any) -> list[dict[str, Any]]:
    parts = wanted if isinstance(wanted, list) else [wanted]
    if not parts or not all(isinstance(part, dict) for part in parts):
        raise Invalid(f"filters.{name}", "Takes a list of filters.")
    return parts


def _clause(name: str, wanted: Any) -> Test:
    if name in ("AND", "OR", "NOT"):
        tests = [for_mem0(part) for part in _parts(name, wanted)]
        combine = all if name == "AND" else any
        return lambda record: combine(test(record) for test in tests) != (name == "NOT")
    if name in _UNSUPPORTED or name.startswith("$"):
        raise Invalid(f"filters.{name[:64]}", "Keepbook does not support this filter.")
    if name == "metadata":
        fields = [pair for part in _parts(name, wanted) for pair in part.items()]
        return _at(name, _all([_at(field, _condition(f"metadata.{field}", inner)) for field, inner in fields]))
    if name == "keywords":
        return _at("memory", _condition(name, wanted if isinstance(wanted, dict) else {"icontains": wanted}))
    if name in _TIMES:
        return _at(name, _condition(name, wanted))
    if name in (*ENTITIES, "memory_ids"):
        return _at("id" if name == "memory_ids" else name, _condition(name, _as_ids(wanted)))
    return _clause("metadata", {name: wanted})  # As Mem0's own server reads any other name.


def for_mem0(filters: Mapping[str, Any]) -> Test:
    return _all([_clause(name, wanted) for name, wanted in filters.items()])


def _named(field: str, wanted: Any) -> Bound | None:
    if wanted == ANY:
        return {(field, None)}
    operators = _operators(wanted)
    ids = [operators["eq"]] if "eq" in operators else operators.get("in")
    if ids is not None and not all(isinstance(id, str) and id for id in ids):
        raise Invalid(f"filters.{field}", "An id is text, and is not empty.")
    return None if ids is None else {(field, id) for id in ids}


def bound(filters: Mapping[str, Any]) -> Bound | None:
    """Ids of which everything that passes a valid filter has one, or None if it names none: whose memory to open."""
    found: list[Bound | None] = []
    for name, wanted in filters.items():
        if name in ENTITIES:
            found.append(_named(name, _as_ids(wanted)))
        elif name == "AND":
            found += map(bound, _parts(name, wanted))
        elif name == "OR" and None not in (either := [bound(part) for part in _parts(name, wanted)]):
            found.append({id for ids in either for id in ids or ()})
    return min((ids for ids in found if ids is not None), key=_breadth, default=None)


def _breadth(ids: Bound) -> tuple[bool, bool]:
    return any(id is None for _, id in ids), any(field != "user_id" for field, _ in ids)
