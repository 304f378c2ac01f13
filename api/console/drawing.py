"""Where things go in the console's pictures. The templates draw them as SVG."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from storage.graph import Edge

ROW = 34
CHART_WIDTH, CHART_HEIGHT = 200, 32
LONGEST_GAP_SECONDS = 100


@dataclass(frozen=True)
class Picture:
    height: int
    nodes: list[tuple[Edge, int]]  # Each with its height on the page.


def graph(edges: Sequence[Edge]) -> Picture:
    return Picture(ROW * len(edges), [(edge, ROW * place + ROW // 2) for place, edge in enumerate(sorted(edges))])


def line(samples: Sequence[dict[str, Any]], queue: str, figure: str) -> tuple[str, float]:
    """A queue's figure over time as an SVG path, broken where no sample was taken; and its peak."""
    points = [(sample["time"], sample["queues"][queue][figure]) for sample in samples]
    if not points:
        return "", 0
    start, peak = points[0][0], max(value for _, value in points)
    span, path, last = max(points[-1][0] - start, 1), [], -float("inf")
    for time, value in points:
        x, y = (
            2 + (time - start) / span * (CHART_WIDTH - 4),
            CHART_HEIGHT - 2 - value / (peak or 1) * (CHART_HEIGHT - 4),
        )
        path.append(f"M{x:.1f} {y:.1f}h0" if time - last > LONGEST_GAP_SECONDS else f"L{x:.1f} {y:.1f}")
        last = time
    return "".join(path), peak
