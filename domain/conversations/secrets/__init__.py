"""Masking passwords, PINs, card and ID numbers before anything is stored."""

import unicodedata
from typing import Any, overload

from domain.conversations.secrets import named, numbers
from domain.conversations.secrets.shapes import CANDIDATE, MASK, Span, is_everyday_word, looks_secret

PASSES = 4  # Masking one secret can lay bare the next, or the rest of itself.


def _same_length_plain(text: str) -> str:
    """Half-width forms, one character for one, so that positions still hold in the original."""
    if text.isascii():
        return text
    forms = {ord(c): n for c in set(text) if len(n := unicodedata.normalize("NFKC", c)) == 1 and n != c}
    return text.translate(forms | {ord("’"): "'"})


def _in_answer(text: str) -> list[Span]:
    found = list(CANDIDATE.finditer(text))
    alone = len(found) == 1 and found[0][0] == text.strip() and not is_everyday_word(found[0][0])
    return [match.span() for match in found if alone or looks_secret(text, match)]


def _spans(text: str, asked: bool) -> list[Span]:
    answered = _in_answer(text) if asked and may_be_an_answer(text) else []
    return [*numbers.spans(text), *named.spans(text), *answered]


def may_be_an_answer(text: str) -> bool:
    """Whether the turn before this one could make it a secret."""
    if len(text) > 64:
        return False
    plain = _same_length_plain(text).strip()
    return any(match[0] == plain or looks_secret(plain, match) for match in CANDIDATE.finditer(plain))


def _masked_once(text: str, asked: bool) -> str:
    pieces, position = [], 0
    for start, end in sorted(_spans(_same_length_plain(text), asked)):
        if start >= position:
            pieces += [text[position:start], MASK]
        position = max(position, end)
    return "".join([*pieces, text[position:]])


def mask(text: str, previous: str = "") -> str:
    """Replace each secret in `text`. `previous` is the turn before it, which may have asked for one."""
    asked = named.asks_for_one(_same_length_plain(previous[-120:]))
    for _ in range(PASSES):
        text, before = _masked_once(text, asked), text
        if text == before:
            break
    return text


@overload
def mask_all(value: dict[str, Any], name: str = "") -> dict[str, Any]: ...
@overload
def mask_all(value: object, name: str = "") -> object: ...
def mask_all(value: object, name: str = "") -> object:
    """Mask every text and number in a JSON value. A field's name counts as the turn before it."""
    if isinstance(value, dict):
        return {mask(key): mask_all(item, key.replace("_", " ")) for key, item in value.items()}
    if isinstance(value, list):
        return [mask_all(item, name) for item in value]
    if isinstance(value, str | int) and not isinstance(value, bool):
        masked = mask(str(value), name)
        return value if masked == str(value) else masked
    return value
