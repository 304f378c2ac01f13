"""The rows that compare Keepbook with Mem0, as pairs of bars in SVG."""

from collections.abc import Sequence
from html import escape

from benchmarks.report import figure
from benchmarks.results import Row

WIDTH, LEFT, LONGEST, PAIR = 720, 170, 440, 76
OURS, THEIRS, INK = "#1f6f5c", "#9aa3ad", "#1c2430"


def _text(x: float, y: float, text: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(text)}</text>'


def _pair(row: Row, top: int) -> str:
    bars = ("Keepbook", row.value, OURS), (row.baseline_name, row.baseline or 0, THEIRS)
    scale = LONGEST / (max(value for _, value, _ in bars) or 1)
    direction = "lower" if row.lower_is_better else "higher"
    shapes = [_text(16, top, f"{row.measure} ({direction} is better)", 'font-weight="600"')]
    for y, (name, value, colour) in zip((top + 10, top + 31), bars, strict=True):
        shapes += [
            _text(LEFT - 8, y + 13, name, 'text-anchor="end"'),
            f'<rect x="{LEFT}" y="{y}" width="{value * scale:.1f}" height="17" rx="2" fill="{colour}"/>',
            _text(LEFT + value * scale + 6, y + 13, figure(value, row.unit)),
        ]
    return "\n".join(shapes)


def draw(rows: Sequence[Row]) -> str:
    shown = [row for row in rows if row.baseline_name.startswith("Mem0") and row.target]
    height = PAIR * len(shown) + 20
    pairs = "\n".join(_pair(row, 28 + PAIR * place) for place, row in enumerate(shown))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}" '
        f'role="img" font-family="system-ui, sans-serif" font-size="13" fill="{INK}">\n'
        f'<title>Keepbook beside Mem0</title>\n<rect width="100%" height="100%" fill="#fff"/>\n{pairs}\n</svg>\n'
    )
