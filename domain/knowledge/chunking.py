"""Cutting a document into passages that each answer one thing."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from domain.text import has_han

# Characters: a passage ends at the first break past the lower figure. The upper one fits the embedder's window.
CHINESE, OTHER = (120, 240), (300, 600)
BLOCK = 3000
LONGEST_HEADING = 200
SEPARATOR = " / "

_FENCE = re.compile(r" {0,3}(```|~~~)")
_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(.+)")
_UNDERLINE = re.compile(r" {0,3}(={3,}|-{3,})\s*")
_QUESTION = re.compile(r"(?:Q|Question|问|问题) ?\d* ?[:：.、].+|(?:\d+\.)?(?:[^。.!！]|\.\d)+[?？]", re.I)
_ANSWER_ON_THE_SAME_LINE = re.compile(r"(?<=[?？])[ \t]*(?=(?:A|Answer|答|回答) ?[:：])")
_SENTENCE_END = re.compile(r"(?<=[。！？；])|(?<=[.!?])\s+")
_QUESTION_LEVEL = 7


@dataclass(frozen=True)
class Piece:
    heading: str  # The headings above it, outermost first.
    text: str


def _as_heading(line: str, following: str) -> tuple[int, str] | None:
    """A Markdown heading, or a question on a line of its own, as in a list of questions and answers."""
    if not line.strip() or len(line) > LONGEST_HEADING:
        return None
    if marked := _HEADING.fullmatch(line):
        return len(marked[1]), marked[2].strip("#* \t")
    if following.startswith("===") and _UNDERLINE.fullmatch(following):
        return 1, line.strip()
    plain = line.strip("* \t")
    return (_QUESTION_LEVEL, plain) if _QUESTION.fullmatch(plain) else None


def _sections(content: str) -> Iterator[Piece]:
    path: dict[int, str] = {}
    body: list[str] = []
    fenced = False

    def section() -> Piece:
        return Piece(SEPARATOR.join(path.values()), "\n".join(body).strip())

    lines = _ANSWER_ON_THE_SAME_LINE.sub("\n", content).splitlines()
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        fenced ^= bool(_FENCE.match(line))
        if not fenced and (heading := _as_heading(line, following)):
            level, name = heading
            if (ended := section()).text:
                yield ended
            elif path and max(path) >= level:  # A heading with nothing under it is text that would be lost.
                yield Piece(SEPARATOR.join(list(path.values())[:-1]), path[max(path)])
            path = {above: kept for above, kept in path.items() if above < level} | {level: name}
            body = []
        elif fenced or not _UNDERLINE.fullmatch(line):
            body.append(line)
    last = section()
    yield last if last.text else Piece("", last.heading)


def _blocks(text: str) -> Iterator[str]:
    """The splitter's time grows with the square of a run without breaks, so it gets a long text in parts."""
    start = 0
    while (end := start + BLOCK) < len(text):
        breaks = (text.rfind(mark, start + BLOCK // 2, end) + 1 for mark in ("\n\n", "\n", "。", ". ", " "))
        end = next(filter(None, breaks), end)
        yield text[start:end]
        start = end
    yield text[start:]


def split(content: str) -> list[Piece]:
    from semantic_text_splitter import TextSplitter

    splitters = {True: TextSplitter(CHINESE), False: TextSplitter(OTHER)}
    return [
        Piece(section.heading, text)
        for section in _sections(content)
        for block in _blocks(section.text)
        for text in splitters[has_han(block)].chunks(block)
    ]


def sentences(text: str) -> list[str]:
    return [sentence.strip() for sentence in _SENTENCE_END.split(text) if len(sentence.strip()) > 5]
