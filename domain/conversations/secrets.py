"""Masking passwords, PINs, card and ID numbers before anything is stored."""

import re
import unicodedata

MASK = "[masked]"

_PASSWORD = (
    r"(?:密[码碼]|口令|[验驗][证證][码碼]|安全[码碼]|校[验驗][码碼]|[动動][态態][码碼]"
    r"|(?<![a-z])(?:pass(?:word|code|phrase|wd)|pwd|pin|cv[vc]2?|otp|(?:security|verification|access) code)(?![a-z]))"
)
_DOCUMENT = (
    r"(?:身份[证證]|[证證]件[号號]|[护護]照|卡[号號]|[银銀]行卡|信用卡[号號]|社保[号號]|[驾駕]照|通行[证證]"
    r"|(?<![a-z])(?:passport|ssn|social security|national insurance|(?:id|identity|card|licen[cs]e) (?:number|no|card)"
    r"|(?:my|national) id|iban)(?![a-z]))"
)
_SPELLED = (
    r"[零〇一幺二两三四五六七八九](?:[ ,、]?[零〇一幺二两三四五六七八九]){3,30}"
    r"|(?:(?:zero|one|two|three|four|five|six|seven|eight|nine)\b[ ,-]{0,2}){4,30}(?<![ ,-])"
)
_SPACED = r"\d{1,6}(?:[ -]\d{1,6}){1,18}(?![!-~]*[a-z])"
_TOKEN = r"[!-~]{2,127}(?<![.,;?'\")])"
_SECRET = rf"{_SPELLED}|{_SPACED}|{_TOKEN}"
_QUOTED = r"\"[^\"\n]{1,128}\"|“[^”\n]{1,128}”|「[^」\n]{1,128}」|(?<![a-z])'[^'\n]{1,128}'(?![a-z])"

_PASSWORD_WORD = re.compile(_PASSWORD, re.I)
_DOCUMENT_WORD = re.compile(_DOCUMENT, re.I)
_CANDIDATE = re.compile(rf"{_QUOTED}|{_SECRET}", re.I)
_DECLARED = re.compile(
    rf"{_PASSWORD}(?P<link>[^.。!?\n,]{{0,30}}?(?: is|'s| was| to|是|[为為成]|[:=])[: ]{{0,3}})(?P<secret>{_TOKEN})"
    r"(?=\s*(?:$|[.,;!\n。]|[^\x00-\x7f]))",
    re.I,
)
_NAMED_AFTER = re.compile(
    rf"(?<![!-~])(?P<secret>{_SECRET})[, ]{{0,2}}(?:[这這就]{{0,2}}是|(?:that |this )?is |that's )[^.。!?\n,]{{0,14}}?"
    rf"(?:{_PASSWORD}|{_DOCUMENT})",
    re.I,
)
_LONG_NUMBER = re.compile(r"(?<![\d.])\d(?:[ -]?\d){12,18}(?:[ -]?x)?(?!\d)", re.I)
_SSN = re.compile(r"(?<![\d-])\d{3}-\d{2}-\d{4}(?![\d-])")
_BIRTH_IN_ID = re.compile(r"\d{6}(?:19|20)\d\d[01]\d[0-3]\d\d{3}[\dx]", re.I)
_SENTENCE_END = re.compile(r"[。!?\n]|\.(?:\s|$)")
_MEASURE = re.compile(
    r" ?(?:[年月日号天次元块万遍位个]|分钟|times|days?|minutes?|digits?|characters?|dollars|yuan)", re.I
)
_DATE_OR_TIME = re.compile(r"\d{4}[-/]\d\d?[-/]\d\d?|\d\d?:\d\d|\d+(?:st|nd|rd|th|-digit)|[$£€][\d,.]+", re.I)
# What people say about a password, as opposed to the password.
_STATE = re.compile(
    r"\w+(?:ed|ing|able)|in(?:correct|valid)|wrong|correct|right|valid|fine|ok|okay|lost|gone|stolen|forgotten|broken"
    r"|weak|strong|safe|secure|short|long|reset|new|old|what|it|me|you|work|use|change|be|now|again|here|there|stuck"
    r"|missing|different|unknown|arrive|come|someone|anyone|this|that|get|set|pay|login|continue|ready|not|no|yes|thanks",
    re.I,
)
REACH = 48

Span = tuple[int, int]


def _same_length_plain(text: str) -> str:
    """Half-width forms, one character for one, so that positions still hold in the original."""
    if text.isascii():
        return text
    forms = {ord(c): n for c in set(text) if len(n := unicodedata.normalize("NFKC", c)) == 1 and n != c}
    return text.translate(forms)


def _passes_luhn(digits: str) -> bool:
    doubled = (sum(divmod(int(digit) * (1 + place % 2), 10)) for place, digit in enumerate(reversed(digits)))
    return sum(doubled) % 10 == 0


def _is_card_or_id(number: str) -> bool:
    digits = re.sub("[ -]", "", number)
    if _BIRTH_IN_ID.fullmatch(digits):
        return True
    digits = digits.rstrip("xX")
    # A mistyped card number is still nearly all of one, and not every UnionPay card has a check digit.
    looks_like_card = len(digits) in (16, 19) and digits[0] in "3456"
    return looks_like_card or (len(digits) >= 15 and _passes_luhn(digits))


def _looks_secret(text: str, match: re.Match[str], group: int | str = 0) -> bool:
    token = match[group]
    if token == MASK or _DATE_OR_TIME.fullmatch(token) or _MEASURE.match(text, match.end(group)):
        return False
    if re.fullmatch(f"{_QUOTED}|{_SPELLED}", token, re.I):
        return True
    return len(token) >= 3 and re.search(r"\d|\w[@#$%^&*_!+=]+\w|[@#$%^&*]", token) is not None


def _after(text: str, word: re.Match[str]) -> list[Span]:
    """What looks like a secret in the rest of the sentence that names one."""
    start = word.end()
    while start < len(text) and text[start] in ":?\n ":
        start += 1
    spans = []
    position = start
    for match in _CANDIDATE.finditer(text, start, start + REACH + 130):
        if match.start() > start + REACH or _SENTENCE_END.search(text[position : match.start()]):
            break
        position = match.end()
        if _looks_secret(text, match):
            spans.append(match.span())
    return spans


def _spans(text: str, asked: bool) -> list[Span]:
    spans = [match.span() for match in _LONG_NUMBER.finditer(text) if _is_card_or_id(match[0])]
    spans += [match.span() for match in _SSN.finditer(text)]
    words = [*_PASSWORD_WORD.finditer(text), *_DOCUMENT_WORD.finditer(text)]
    if words:
        spans += [span for word in words for span in _after(text, word)]
        spans += [m.span("secret") for m in _DECLARED.finditer(text) if not _STATE.fullmatch(m["secret"])]
        spans += [m.span("secret") for m in _NAMED_AFTER.finditer(text) if _looks_secret(text, m, "secret")]
    if asked and may_be_an_answer(text):
        found = list(_CANDIDATE.finditer(text))
        alone = len(found) == 1 and found[0][0] == text.strip() and not _STATE.fullmatch(found[0][0])
        spans += [match.span() for match in found if alone or _looks_secret(text, match)]
    return spans


def may_be_an_answer(text: str) -> bool:
    """Whether the turn before this one could make it a secret."""
    if len(text) > 64:
        return False
    plain = _same_length_plain(text).strip()
    return any(match[0] == plain or _looks_secret(plain, match) for match in _CANDIDATE.finditer(plain))


def mask(text: str, previous: str = "") -> str:
    """Replace each secret in `text`. `previous` is the turn before it, which may have asked for one."""
    ending = _same_length_plain(previous[-120:])
    asked = bool(_PASSWORD_WORD.search(ending) or _DOCUMENT_WORD.search(ending))
    pieces, position = [], 0
    for start, end in sorted(_spans(_same_length_plain(text), asked)):
        if start >= position:
            pieces += [text[position:start], MASK]
        position = max(position, end)
    return "".join([*pieces, text[position:]])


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
