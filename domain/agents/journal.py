"""Where a try is in its run's step log, and the writes by which it moves on. Each of them needs the lease."""

from collections.abc import Sequence
from dataclasses import replace

from domain.access.callers import Caller
from domain.agents import closing, remembering
from domain.steps import circuits
from storage.errors import Failure
from storage.ledger import steps
from storage.ledger.engine import Transaction, transactional
from storage.ledger.runs import Run
from storage.ledger.steps import Step
from storage.settings.agents import agent_settings


class Journal:
    """`run` and the customer's `revision` are as they were before this try began."""

    def __init__(self, run: Run, lease: str, revision: int, logged: Sequence[Step]) -> None:
        self.run, self.lease, self.revision = run, lease, revision
        self._finished = {step.position: step for step in logged}
        self._position = 0

    @property
    def step_key(self) -> str:
        return f"{self.run.ref}:{self._position}"

    def next(self, action: str) -> Step | None:
        """Move on a step, and return it if an earlier try finished it."""
        self._position += 1
        if self._position > agent_settings().agent_max_steps:
            raise Failure("RUN_STEP_LIMIT")
        finished = self._finished.get(self._position)
        if finished and finished.action != action:
            raise Failure("AGENT_CHANGED")
        return finished

    def add(self, step: Step, caller: Caller) -> None:
        _write(self.run, self.lease, replace(step, position=self._position), caller)

    def add_attempt(self, step: Step) -> None:
        _write(self.run, self.lease, step, None)


@transactional
def _write(tx: Transaction, run: Run, lease: str, step: Step, caller: Caller | None) -> None:
    closing.held(tx, run, lease)
    id = steps.add(tx, replace(step, agent=run.agent, run_ref=run.ref), run_id=run.id, customer_id=run.customer_id)
    if caller and (stated := (step.output or {}).get("authoritative")):
        remembering.learn(tx, run, caller, id, step.action, stated)
    circuits.watch(tx, step)
