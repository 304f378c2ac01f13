"""What a part reports."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from time import perf_counter


@dataclass(frozen=True)
class Row:
    """One figure, with its targets and the baseline that it is compared with, where it has any."""

    measure: str
    value: float
    unit: str = ""
    at_least: float | None = None
    at_most: float | None = None
    baseline: float | None = None
    baseline_name: str = ""
    ratio: float | None = None  # The least that `advantage` may be.
    lower_is_better: bool = False
    note: str = ""

    @property
    def advantage(self) -> float | None:
        if self.baseline is None:
            return None
        better, worse = (self.baseline, self.value) if self.lower_is_better else (self.value, self.baseline)
        return better / worse if worse else math.inf

    @property
    def target(self) -> str:
        bounds = ("≥ {:g}", self.at_least), ("≤ {:g}", self.at_most), ("≥ {:g}× baseline", self.ratio)
        return " and ".join(form.format(bound) for form, bound in bounds if bound is not None)

    @property
    def met(self) -> bool | None:
        """None for a figure that has no target."""
        if not self.target:
            return None
        return (
            (self.at_least is None or self.value >= self.at_least)
            and (self.at_most is None or self.value <= self.at_most)
            and (self.ratio is None or (self.advantage or 0) >= self.ratio)
        )


def percentile(samples: Sequence[float], rank: float) -> float:
    """By nearest rank, so that the answer is a sample that occurred."""
    return sorted(samples)[max(math.ceil(len(samples) * rank / 100) - 1, 0)]


def milliseconds(work: Callable[..., object], *arguments: object) -> float:
    started = perf_counter()
    work(*arguments)
    return (perf_counter() - started) * 1000
