"""A run's steps. Each is logged as it finishes, and a later try gets the logged ones back instead of taking them."""

import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from typing import Any

import orjson
from pydantic import ValidationError

from domain.access.callers import Caller
from domain.agents import remembering, retrying
from domain.agents.declaring import Agent, Arguments, Fallback, Note, Result, Scope, Tool
from domain.agents.journal import Journal
from domain.conversations.secrets import mask_all
from domain.errors import Problem
from domain.steps import circuits
from domain.steps.log import digest
from storage.errors import Failure, Postponed, code_of
from storage.ledger.engine import reading
from storage.ledger.steps import Step
from storage.models import language

log = logging.getLogger(__name__)

MAX_RESULT_BYTES = 256_000
TOLD_MODEL = "told_model"


def distinct(sources: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    return list({(source["type"], source["id"]): source for source in sources}.values())


def _result(output: dict[str, Any]) -> Result:
    return Result(**{**output, "notes": [Note(**note) for note in output["notes"]]})


def _output(tool: Tool, result: Result) -> dict[str, Any]:
    """A result as it is stored, which is also how its first reader gets it: a resumed run must see the same."""
    stored = orjson.dumps(result, default=str, option=orjson.OPT_UTC_Z | orjson.OPT_NON_STR_KEYS)
    if len(stored) > MAX_RESULT_BYTES:
        raise Failure("RESULT_TOO_LARGE")
    output: dict[str, Any] = orjson.loads(stored)
    return output | {name: mask_all(output[name]) for name in ("data", "notes", "authoritative") if tool.masked}


def _fault(step: Step, error: Exception) -> Step:
    """A refusal is the request's fault, so it does not count against the tool."""
    if isinstance(error, Problem):
        return replace(step, status="refused", error=error.code.upper())
    return replace(step, status="skipped" if code_of(error) == "CIRCUIT_OPEN" else "failed", error=code_of(error)[:64])


def _told(step: Step, detail: str = "") -> Step:
    return replace(step, recovery=TOLD_MODEL, output=asdict(Result({"error": step.error, "detail": detail})))


class Session:
    def __init__(self, journal: Journal, agent: Agent, caller: Caller) -> None:
        self.journal, self.agent, run = journal, agent, journal.run
        self.scope = Scope(caller, run.customer_ref, run.conversation_ref, run.input)

    def _step(self, action: str, input: object, take: Callable[[Step], Step]) -> Step:
        """The next step. If `take` raises, the attempt is logged, and a later try takes the step again."""
        if logged := self.journal.next(action):
            return logged
        begun, started = Step(action, digest(input)), time.monotonic()

        def timed(step: Step) -> Step:
            return replace(step, duration_ms=round((time.monotonic() - started) * 1000))

        try:
            step = take(begun)
        except Exception as error:
            again = retrying.after(error, self.journal.run)
            self.journal.add_attempt(timed(replace(_fault(begun, error), recovery="retry" if again else None)))
            raise
        self.journal.add(timed(step), self.scope.caller)
        return step

    def ask(self, messages: list[dict[str, Any]], offers: Sequence[dict[str, Any]]) -> dict[str, Any]:
        step = self._step("model", messages, lambda step: replace(step, output=language.next_turn(messages, offers)))
        return dict(step.output)

    def review(self, text: str) -> str | None:
        """Why the model's answer may not be given, if it may not."""

        def take(step: Step) -> Step:
            objection = (self.agent.review and self.agent.review(self.scope, text)) if text else "EMPTY_ANSWER"
            if not objection:
                return step
            recovery = "plain_answer" if self.agent.plain else None
            return replace(step, status="failed", error=objection, recovery=recovery)

        return self._step("review", text, take).error

    def brief(self, tool: Tool) -> Result:
        """Use a tool that the agent cannot do without: if it fails and has no fallback, so does this try."""
        return self._keep(self._step(tool.name, self.scope.input, lambda step: self._use(step, tool, tool.arguments())))

    def call(self, name: str, arguments: str) -> Result:
        """Use a tool for the model, which is told of any failure and may try something else."""
        tool = next((tool for tool in self.agent.tools if tool.name == name), None)
        action = tool.name if tool else "unknown_tool"  # The name that it made up may be a customer's words.
        step = self._step(action, arguments, lambda step: self._use_for_model(step, tool, arguments))
        return _result(step.output) if step.recovery == TOLD_MODEL else self._keep(step)

    def _use_for_model(self, step: Step, tool: Tool | None, arguments: str) -> Step:
        if tool is None:
            return _told(replace(step, status="refused", error="UNKNOWN_TOOL"), "Call only the tools on offer.")
        try:
            chosen = tool.arguments.model_validate_json(arguments or "{}")
        except ValidationError as error:
            wrong = "; ".join(f"{'.'.join(map(str, e['loc']))} {e['msg']}".strip() for e in error.errors()[:5])
            return _told(replace(step, status="refused", error="BAD_ARGUMENTS"), wrong)
        try:
            return self._use(step, tool, chosen)
        except Exception as error:  # noqa: BLE001 - a tool's edge: a firm's code may raise anything
            return _told(_fault(step, error), error.detail if isinstance(error, Problem) else "")

    def _use(self, step: Step, tool: Tool, arguments: Arguments) -> Step:
        scope = replace(self.scope, step=self.journal.step_key, notes=remembering.needed(self.scope, tool))
        try:
            if reading(circuits.is_open)(tool.name, hosted=True):
                raise Postponed("CIRCUIT_OPEN", 0)
            result = tool.run(scope, arguments)
        except Problem:
            raise  # No fallback may get round a refusal.
        except Exception as error:
            log.warning("tool %s failed", tool.name, exc_info=error)
            if tool.fallback is None:
                raise
            step = replace(_fault(step, error), recovery=tool.fallback.name, recovered=True)
            result = self._fall_back(step, tool.fallback, scope, arguments)
        if result.degraded and step.status == "ok":
            missing = f"{result.degraded[0].upper()}_UNAVAILABLE"
            step = replace(step, status="degraded", error=missing, recovery="partial_result", recovered=True)
        return replace(step, output=_output(tool, result), memories=result.memories)

    def _fall_back(self, step: Step, fallback: Fallback, scope: Scope, arguments: Arguments) -> Result:
        try:
            return fallback.run(scope, arguments)
        except Exception:
            self.journal.add_attempt(replace(step, recovered=False))
            raise

    def _keep(self, step: Step) -> Result:
        name, result, scope = step.action, _result(step.output), self.scope
        results, transfer = {**scope.results, name: result}, result.transfer or scope.transfer
        self.scope = replace(
            scope, results=results, sources=distinct([*scope.sources, *result.sources]), transfer=transfer
        )
        remembering.note(self.scope, name, result.notes, self.journal.run, self.journal.revision)
        return result
