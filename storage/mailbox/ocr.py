"""Reading scans with RapidOCR, the extra `ocr`."""

import math
import os
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean, median
from typing import Any

from PIL import Image

from storage.mailbox import layout
from storage.mailbox.limits import Unreadable
from storage.process import per_process

LONGEST_SIDE = 2000
SURE = 0.9


@dataclass(frozen=True)
class Reading:
    text: str
    unsure: list[str] = field(default_factory=list)  # The parts of `text` that the recogniser doubts.


@dataclass(frozen=True)
class _Box:
    text: str
    score: float
    corners: list[complex]  # Clockwise from the top left, as x + yj.

    @property
    def along(self) -> complex:
        return self.corners[1] - self.corners[0]

    @property
    def height(self) -> float:
        return abs(self.corners[3] - self.corners[0])


@per_process
def _engine() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Read when onnxruntime loads.
    try:
        import rapidocr
    except ImportError as error:
        raise Unreadable("ocr_unavailable") from error
    options: dict[str, object] = {"Global.log_level": "critical", "Global.use_cls": False, "Global.text_score": 0.0}
    # Unless it is given paths, RapidOCR downloads any model that it misses.
    for stage in ("Det", "Rec"):
        if not (models := sorted(Path(rapidocr.__file__).with_name("models").glob(f"*_{stage.lower()}_*.onnx"))):
            raise Unreadable("ocr_unavailable")
        options[f"{stage}.model_path"] = str(models[-1])
    return rapidocr.RapidOCR(params=options | {"EngineConfig.onnxruntime.intra_op_num_threads": 1})


def _boxes(image: Image.Image) -> list[_Box]:
    # The detector enlarges the shorter side to 736 pixels, which would make a thin strip enormous.
    page = Image.new("RGB", (max(image.width, 736), max(image.height, 736)), "white")
    page.paste(image)
    found = _engine()(page)
    if not getattr(found, "txts", None):
        return []
    boxes = zip(found.txts, found.scores, found.boxes.tolist(), strict=True)
    return [_Box(text, score, [complex(*xy) for xy in corners]) for text, score, corners in boxes if text.strip()]


def _quality(boxes: list[_Box]) -> float:
    """High when lines run across the page and are read with confidence."""
    scores = [box.score if abs(box.along) > 0.7 * box.height else 0 for box in boxes]
    return fmean(scores, [max(abs(box.along), box.height) for box in boxes]) if boxes else 0


def _upright(image: Image.Image) -> list[_Box]:
    """The boxes of the page, turned the way in which it reads best."""
    best = _boxes(image)
    sideways = sum(box.height > abs(box.along) for box in best) > len(best) / 2
    for angle in (90, 270) if sideways else (180,):
        if not best or _quality(best) >= SURE:
            break
        best = max(best, _boxes(image.rotate(angle, expand=True)), key=_quality)
    return best


def _level(boxes: list[_Box]) -> list[layout.Piece]:
    """Undo the tilt of a scan, which would put a value on the line above or below its label."""
    long = [box.along for box in boxes if abs(box.along) > 3 * box.height]
    tilt = median(math.atan2(along.imag, along.real) for along in long) if long else 0
    pieces = []
    for box in boxes:
        centre, half = sum(box.corners) / 4 * complex(math.cos(tilt), -math.sin(tilt)), abs(box.along) / 2
        pieces.append(layout.Piece(box.text, centre.real - half, centre.real + half, centre.imag, box.height))
    return pieces


def read(image: Image.Image) -> Reading:
    image = image.convert("RGBA")
    image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    boxes = _upright(Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB"))
    return Reading(layout.text_of(_level(boxes)), [box.text for box in boxes if box.score < SURE])
