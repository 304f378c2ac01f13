"""Masking passwords, PINs, card and ID numbers before anything is stored."""

import re
import unicodedata
from collections.abc import Iterator

MASK = "[masked]"
REACH = 48  # How far from the word that names it a secret may stand.
PASSES = 4  # Masking one secret can lay bare the next, or the rest of itself.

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
_HAN_DIGIT = "[零〇一幺二两三四五六七八九壹贰叁肆伍陆柒捌玖]"
_SPELLED = (
    rf"{_HAN_DIGIT}(?:[ ,、]?{_HAN_DIGIT}){{3,30}}|[四六八468]个(?:{_HAN_DIGIT}|\d)"
    r"|(?:(?:zero|oh|one|two|three|four|five|six|seven|eight|nine|double|triple)\b[ ,-]{0,2}){4,30}(?<![ ,-])"
)
_SPACED = r"\d(?:, ?\d(?!\d)){3,18}|\d{1,6}(?:[ -]\d{1,6}){1,18}(?![!-~]{0,127}[a-z])"
_TOKEN = r"(?![:=,])[!-~]{2,127}(?:(?<=\(\w\))|(?<![.,;?'\")]))"
_SECRET = rf"{_SPELLED}|{_SPACED}|{_TOKEN}"
_QUOTED = r"\"[^\"\n]{1,128}\"|“[^”\n]{1,128}”|「[^」\n]{1,128}」|(?<![a-z])'[^'\n]{1,128}'(?![a-z])"

_PASSWORD_WORD = re.compile(_PASSWORD, re.I)
_DOCUMENT_WORD = re.compile(_DOCUMENT, re.I)
_CANDIDATE = re.compile(rf"{_QUOTED}|{_SECRET}", re.I)
_SET_APART = re.compile(f"{_QUOTED}|{_SPELLED}", re.I)
# These three are tried where a word for a password ends.
_DECLARED = re.compile(
    rf"(?:[^.。!?\n,]{{0,30}}?(?: is|'s| was| to|[是係为為成:=])[:\s]{{0,3}}|(?<=[码碼]) ?)(?P<secret>{_TOKEN})"
    r"(?=\s{0,3}(?:$|[.,;!\n。]|[^\x00-\x7f]|(?:and|but|so|if|please|thanks)\b))",
    re.I,
)
_PASSPHRASE = re.compile(r"(?: is|:) (?P<secret>[a-z]{2,20}(?: [a-z]{2,20}){1,7})(?= ?(?:$|[.,;!\n]))", re.I)
_IN_CHINESE = re.compile(r"就?(?:是|:|[改设設][成为為]了?):?(?P<secret>[\u3400-\u9fff]{3,16})(?=$|[,。!;\s])")
_NAMED_AFTER = re.compile(
    rf"(?<![!-~])(?P<secret>{_SECRET})[, ]{{0,2}}(?:[这這就]{{0,2}}是|(?:that |this )?is |that's |as )"
    rf"[^.。!?\n,]{{0,14}}?(?:{_PASSWORD}|{_DOCUMENT})",
    re.I,
)
# "Code" alone names a secret only where nothing says that it is another kind of code.
_BARE_CODE = re.compile(
    r"(?:\b(?:the|my|your) code(?: [a-z]{1,8}){0,4}? (?:is|was):?|(?:收到|[发發][来來]|短信[里裡上]?)的[码碼]是?:?) ?"
    r"(?P<secret>\d{3} \d{3}|\d{4,8})(?!\d)",
    re.I,
)
_UUID = re.compile(r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b", re.I)
_LONG_NUMBER = re.compile(
    r"(?<![\d.a-z])(?:\d{4}(?P<gap>[ .-]{1,2})\d{4}(?P=gap)\d{4}(?P=gap)\d{4}(?!(?P=gap)?\d{3})"
    r"|\d{15,19}x?|\d(?:[ -]?\d){12,18}(?:[ -]?x)?)(?!\d)|(?<=[a-z])[3-6]\d{15}(?:\d{3})?(?!\d)",
    re.I,
)
_SELF_EVIDENT = re.compile(
    r"(?<![\d-])\d{3}-\d{2}-\d{4}(?![\d-])"  # A US social security number.
    r"|(?<![A-Za-z\d])[A-Z]{2}\d\d(?: [A-Z\d]{4}|[A-Z]{4})(?: ?\d{4}){2,5}(?: ?\d{1,3})?(?![A-Za-z\d])"  # An IBAN.
)
_BIRTH_IN_ID = re.compile(r"\d{6}(?:19|20)\d\d[01]\d[0-3]\d\d{3}[\dx]", re.I)
_SENTENCE_END = re.compile(r"[。!?\n]|\.(?:\s|$)")
_STILL_ABOUT_IT = re.compile(
    r"(?:\bit(?:'s| is| was| might be| should be)|\bone is|(?:好像|应该|可能|记得|新的|原来|就)是) ?$", re.I
)
_MEASURE = re.compile(
    r" ?(?:[年月日天次元块万遍位个](?!人)|号(?![码碼称])|分钟|小时|秒"
    r"|times|days?|hours?|minutes?|digits?|characters?|dollars|yuan|pounds|euros)",
    re.I,
)
# What comes before an amount, a year, a product's code or a telephone number.
_ORDINARY_BEFORE = re.compile(
    r"(?:(?:[转轉买買卖賣存取付花充汇投打]|转账|赎回|申购|限额|额度|余额|还有|金额|尾号|代码|订单号?|电话|客服|错误码?)"
    r"[了是为]?:?|\b(?:need|send|sent|transfer|withdraw|pay|paid|buy|sell|invest|deposit|call|called|order"
    r"|error(?: code)?|balance(?: is| of)?|limit(?: is| of)?|end(?:s|ing)(?: in| with)?)) ?$",
    re.I,
)
_DATE_OR_TIME = re.compile(
    r"\d{4}[-/]\d\d?[-/]\d\d?|\d\d?/\d\d?/\d{2,4}|\d\d?:\d\d|\d+(?:st|nd|rd|th|-digit)|[$£€¥][\d,.]+|2fa|cv[vc]2", re.I
)
_YEAR = re.compile(r"(?<=\bin )(?:19|20)\d\d$|(?<=since )(?:19|20)\d\d$")
# What people say about a password, as opposed to the password.
_STATE = re.compile(
    r"[a-z]+(?:ed|ing|able|ly)|in(?:correct|valid)|wrong|correct|right|valid|fine|ok|okay|lost|gone|stolen|forgotten|broken"
    r"|weak|strong|safe|secure|short|long|reset|new|old|what|work|use|change|now|again|here|there|stuck|sure|done|case.sensitive"
    r"|different|unknown|arrive|come|someone|anyone|get|set|pay|login|continue|ready|yes|thanks|easy|hard|simple|good|bad|empty"
    r"|blank|useless|private|due|late|sent|unblock|unlock|remember|reveal|know|see|find|check|enter|expire|mine|why|nope|yeah",
    re.I,
)
_GRAMMAR = re.compile(
    r"\b(?:a|an|the|i|it|me|my|you|your|this|that|is|are|was|be|not|no|never|too|very|so|still|to|of|in|on|at|for|with|and|or|but"
    r"|just|also|always|now|being|what|how|where|case|all|\w+(?:ed|ing|ly))\b",
    re.I,
)
_CHINESE_STATE = re.compile("[什啥吗嗎呢么麼不没沒错錯对對的了位]|多少|几|数字|字母|[用必需一]")
_OTHER_REQUEST = re.compile(r"多少钱|金额|[买投转存]多少|哪[只个款天]|多久|how (?:much|long|many)|which|amount", re.I)

Span = tuple[int, int]


def _same_length_plain(text: str) -> str:
    """Half-width forms, one character for one, so that positions still hold in the original."""
    if text.isascii():
        return text
    forms = {ord(c): n for c in set(text) if len(n := unicodedata.normalize("NFKC", c)) == 1 and n != c}
    return text.translate(forms | {ord("’"): "'"})


def _passes_luhn(digits: str) -> bool:
    doubled = (sum(divmod(int(digit) * (1 + place % 2), 10)) for place, digit in enumerate(reversed(digits)))
    return sum(doubled) % 10 == 0


def _is_card_or_id(number: str) -> bool:
    digits = re.sub("[ .-]", "", number)
    if _BIRTH_IN_ID.fullmatch(digits):
        return True
    digits = digits.rstrip("xX")
    # A mistyped card number is still nearly all of one, and not every UnionPay card has a check digit.
    looks_like_card = len(digits) in (16, 19) and digits[0] in "3456"
    # One number in ten passes the check by chance. Those that start like a timestamp or a date are no bank's card.
    return looks_like_card or (len(digits) >= 15 and not digits.startswith(("1", "202")) and _passes_luhn(digits))


def _is_ssn_or_iban(number: str) -> bool:
    plain = number.replace(" ", "")
    return "-" in plain or int("".join(str(int(c, 36)) for c in plain[4:] + plain[:4])) % 97 == 1


def _is_ordinary(text: str, start: int, end: int) -> bool:
    """Whether this is a date, a year, an amount or a code that is no secret."""
    return bool(
        _DATE_OR_TIME.fullmatch(text, start, end)
        or _MEASURE.match(text, end)
        or _YEAR.match(text[max(0, start - 7) : end], min(start, 7))
        or (text[start].isdigit() and _ORDINARY_BEFORE.search(text, max(0, start - 16), start))
    )


def _looks_secret(text: str, match: re.Match[str], group: int | str = 0) -> bool:
    token = match[group]
    if token == MASK or _is_ordinary(text, *match.span(group)):
        return False
    if _SET_APART.fullmatch(token):
        return True
    return len(token) >= 3 and re.search(r"\d|\w[@#$%^&*_!+=]+\w|[@#$%^&*]", token) is not None


def _is_document_number(token: str) -> bool:
    return len(re.findall(rf"\d|{_HAN_DIGIT}", token)) >= 6 and not re.fullmatch(
        r"\d{1,4}x\d{1,4}|[\d,]{1,4}00+", token
    )


def _after(text: str, word: re.Match[str]) -> Iterator[re.Match[str]]:
    """What looks like a secret in the rest of the sentence that names one, or in the next if that goes on about it."""
    start = position = word.end()
    ended = False
    for match in _CANDIDATE.finditer(text, start, start + REACH + 130):
        if match.start() > start + REACH:
            return
        gap = text[position : match.start()]
        ended = ended or bool(_SENTENCE_END.search(gap.lstrip(":?\n ") if position == start else gap))
        position = match.end()
        if _looks_secret(text, match) and (not ended or _STILL_ABOUT_IT.search(text, start, match.start())):
            yield match


def _is_word_password(word: str) -> bool:
    capitalised = word.istitle() and len(word) > 3  # In mid-sentence, "Running" is no state.
    return word != MASK and (capitalised or not (_STATE.fullmatch(word) or _GRAMMAR.fullmatch(word)))


def _declared(text: str, word: re.Match[str]) -> Iterator[Span]:
    """A password that looks like any other words, and is known only by "my password is"."""
    token = _DECLARED.match(text, word.end())
    if token and _is_word_password(token["secret"]) and not _is_ordinary(text, *token.span("secret")):
        yield token.span("secret")
    if word[0].lower().startswith("pas") and (phrase := _PASSPHRASE.match(text, word.end())):
        words = phrase["secret"].split()
        if not _GRAMMAR.search(phrase["secret"]) and sum(not _STATE.fullmatch(each) for each in words) >= 2:
            yield phrase.span("secret")
    if (chinese := _IN_CHINESE.match(text, word.end())) and not _CHINESE_STATE.search(chinese["secret"]):
        yield chinese.span("secret")


def _spans(text: str, asked: bool) -> list[Span]:
    without_uuids = _UUID.sub(lambda found: "_" * len(found[0]), text)  # One in 800 has digits that pass for a card's.
    spans = [match.span() for match in _LONG_NUMBER.finditer(without_uuids) if _is_card_or_id(match[0])]
    spans += [match.span() for match in _SELF_EVIDENT.finditer(text) if _is_ssn_or_iban(match[0])]
    spans += [match.span("secret") for match in _BARE_CODE.finditer(text)]
    passwords, documents = list(_PASSWORD_WORD.finditer(text)), list(_DOCUMENT_WORD.finditer(text))
    spans += [match.span() for word in passwords for match in _after(text, word)]
    spans += [span for word in passwords for span in _declared(text, word)]
    spans += [match.span() for word in documents for match in _after(text, word) if _is_document_number(match[0])]
    if passwords or documents:
        spans += [m.span("secret") for m in _NAMED_AFTER.finditer(text) if _looks_secret(text, m, "secret")]
    if asked and may_be_an_answer(text):
        found = list(_CANDIDATE.finditer(text))
        alone = len(found) == 1 and found[0][0] == text.strip() and not _STATE.fullmatch(found[0][0])
        alone = alone and not _GRAMMAR.fullmatch(found[0][0])
        spans += [match.span() for match in found if alone or _looks_secret(text, match)]
    return spans


def may_be_an_answer(text: str) -> bool:
    """Whether the turn before this one could make it a secret."""
    if len(text) > 64:
        return False
    plain = _same_length_plain(text).strip()
    return any(match[0] == plain or _looks_secret(plain, match) for match in _CANDIDATE.finditer(plain))


def _asks_for_a_secret(previous: str) -> bool:
    """Whether the turn names a secret, and does not go on to ask for a sum, a product or a date instead."""
    ending = _same_length_plain(previous[-120:])
    words = [*_PASSWORD_WORD.finditer(ending), *_DOCUMENT_WORD.finditer(ending)]
    return bool(words) and not _OTHER_REQUEST.search(ending, max(word.end() for word in words))


def _masked_once(text: str, asked: bool) -> str:
    pieces, position = [], 0
    for start, end in sorted(_spans(_same_length_plain(text), asked)):
        if start >= position:
            pieces += [text[position:start], MASK]
        position = max(position, end)
    return "".join([*pieces, text[position:]])


def mask(text: str, previous: str = "") -> str:
    """Replace each secret in `text`. `previous` is the turn before it, which may have asked for one."""
    asked = _asks_for_a_secret(previous)
    for _ in range(PASSES):
        text, before = _masked_once(text, asked), text
        if text == before:
            break
    return text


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
