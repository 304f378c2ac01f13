"""Secrets that are known by the word that names them: "my PIN is", 护照号."""

import re
from collections.abc import Iterator

from domain.conversations.secrets.shapes import (
    CANDIDATE,
    GRAMMAR,
    MASK,
    SECRET,
    STATE,
    TOKEN,
    Span,
    is_document_number,
    is_everyday_word,
    is_ordinary,
    looks_secret,
)

REACH = 48  # How far from the word that names it a secret may stand.

_PASSWORD = (
    r"(?:密[码碼钥鑰]|口令|(?:[验驗][证證]|安全|校[验驗]|[动動][态態]|短信|授[权權]|取款)[码碼]|密保答案"
    r"|[背后後]面的?[三3]位[数數]?"
    r"|(?<![a-z])(?:pass?(?:word|code|phrase|wd)s?|pass word|pwd?|mima|pins?|cv[vc]2?|otp|api[ _]key|digits on the back"
    r"|(?:security|verification|access|2fa|sms|auth\w{0,10}|one.time|login) code"
    r"|(?:secret|security|memorable) (?:answer|word)"
    r"|my pass(?= is))(?![a-z]))"
)
_DOCUMENT = (
    r"(?:身份[证證]|[证證]件[号號]|[护護]照|[卡账賬帐][号號]|[银銀]行卡|社保[号號]|[驾駕]照|[驾駕][驶駛][证證]|通行[证證]"
    r"|(?<![a-z])(?:passport|ssn|social security|national insurance"
    r"|(?:id|identity|card|account|ni|tax) (?:number|no|card)"
    r"|licen[cs]e|(?:my|national|tax) id|iban)(?![a-z]))"
)
_PASSWORD_WORD = re.compile(_PASSWORD, re.I)
_DOCUMENT_WORD = re.compile(_DOCUMENT, re.I)
# These three are tried where a word for a password ends.
_DECLARED = re.compile(
    rf"(?:[^.。!?\n,]{{0,30}}?(?: is|'s| was| to|[是係为為成:=])[:\s]{{0,3}}|(?<=[码碼]) ?)(?P<secret>{TOKEN})"
    r"(?=\s{0,3}(?:$|[.,;!\n。]|[^\x00-\x7f]|(?:and|but|so|if|please|thanks)\b))",
    re.I,
)
_PASSPHRASE = re.compile(r"(?: is|:) (?P<secret>[a-z]{2,20}(?: [a-z]{2,20}){1,7})(?= ?(?:$|[.,;!\n]))", re.I)
_IN_CHINESE = re.compile(r"就?(?:是|:|[改设設][成为為]了?):?(?P<secret>[\u3400-\u9fff]{3,16})(?=$|[,。!;\s])")
_NAMED_AFTER = re.compile(
    rf"(?<![!-~])(?P<secret>{SECRET})[, ]{{0,2}}(?:[这這就]{{0,2}}是|(?:that |this )?is |that's |as )"
    rf"[^.。!?\n,]{{0,14}}?(?:{_PASSWORD}|{_DOCUMENT})",
    re.I,
)
# "Code" alone names a secret only where nothing says that it is another kind of code.
_BARE_CODE = re.compile(
    r"(?:\b(?:the|my|your) code(?: [a-z]{1,8}){0,4}? (?:is|was):?|(?:收到|[发發][来來]|短信[里裡上]?)的[码碼]是?:?) ?"
    r"(?P<secret>\d{3} \d{3}|\d{4,8})(?!\d)",
    re.I,
)
_SENTENCE_END = re.compile(r"[。!?\n]|\.(?:\s|$)")
_STILL_ABOUT_IT = re.compile(
    r"(?:\bit(?:'s| is| was| might be| should be)|\bone is|(?:好像|应该|可能|记得|新的|原来|就)是) ?$", re.I
)
_CHINESE_STATE = re.compile("[什啥吗嗎呢么麼不没沒错錯对對的了位]|多少|几|数字|字母|[用必需一]")
_OTHER_REQUEST = re.compile(r"多少钱|金额|[买投转存]多少|哪[只个款天]|多久|how (?:much|long|many)|which|amount", re.I)


def _after(text: str, word: re.Match[str]) -> Iterator[re.Match[str]]:
    """What looks like a secret in the rest of the sentence that names one, or in the next if that goes on about it."""
    start = position = word.end()
    ended = False
    for match in CANDIDATE.finditer(text, start, start + REACH + 130):
        if match.start() > start + REACH:
            return
        gap = text[position : match.start()]
        ended = ended or bool(_SENTENCE_END.search(gap.lstrip(":?\n ") if position == start else gap))
        position = match.end()
        if looks_secret(text, match) and (not ended or _STILL_ABOUT_IT.search(text, start, match.start())):
            yield match


def _is_word_password(word: str) -> bool:
    capitalised = word.istitle() and len(word) > 3  # In mid-sentence, "Running" is no state.
    return word != MASK and (capitalised or not is_everyday_word(word))


def _declared(text: str, word: re.Match[str]) -> Iterator[Span]:
    """A password that looks like any other words, and is known only by "my password is"."""
    token = _DECLARED.match(text, word.end())
    if token and _is_word_password(token["secret"]) and not is_ordinary(text, *token.span("secret")):
        yield token.span("secret")
    if word[0].lower().startswith("pas") and (phrase := _PASSPHRASE.match(text, word.end())):
        words = phrase["secret"].split()
        if not GRAMMAR.search(phrase["secret"]) and sum(not STATE.fullmatch(each) for each in words) >= 2:
            yield phrase.span("secret")
    if (chinese := _IN_CHINESE.match(text, word.end())) and not _CHINESE_STATE.search(chinese["secret"]):
        yield chinese.span("secret")


def spans(text: str) -> list[Span]:
    passwords, documents = list(_PASSWORD_WORD.finditer(text)), list(_DOCUMENT_WORD.finditer(text))
    found = [match.span("secret") for match in _BARE_CODE.finditer(text)]
    found += [match.span() for word in passwords for match in _after(text, word)]
    found += [span for word in passwords for span in _declared(text, word)]
    found += [match.span() for word in documents for match in _after(text, word) if is_document_number(match[0])]
    if passwords or documents:
        found += [m.span("secret") for m in _NAMED_AFTER.finditer(text) if looks_secret(text, m, "secret")]
    return found


def asks_for_one(turn: str) -> bool:
    """Whether a turn names a secret, and does not go on to ask for a sum, a product or a date instead."""
    words = [*_PASSWORD_WORD.finditer(turn), *_DOCUMENT_WORD.finditer(turn)]
    return bool(words) and not _OTHER_REQUEST.search(turn, max(word.end() for word in words))
