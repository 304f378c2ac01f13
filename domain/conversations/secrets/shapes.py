"""What a secret may look like, and what only resembles one."""

import re

MASK = "[masked]"
Span = tuple[int, int]

_HAN_DIGIT = "[零〇一幺二两三四五六七八九壹贰叁肆伍陆柒捌玖]"
_SPELLED = (
    rf"{_HAN_DIGIT}(?:[ ,、]?{_HAN_DIGIT}){{3,30}}|[四六八468]个(?:{_HAN_DIGIT}|\d)"
    r"|(?:(?:zero|oh|one|two|three|four|five|six|seven|eight|nine|double|triple)\b[ ,-]{0,2}){4,30}(?<![ ,-])"
)
_SPACED = r"\d(?:, ?\d(?!\d)){3,18}|\d{1,6}(?:[ -]\d{1,6}){1,18}(?![!-~]{0,127}[a-z])"
TOKEN = r"(?![:=,])[!-~]{2,127}(?:(?<=\(\w\))|(?<![.,;?'\")]))"
SECRET = rf"{_SPELLED}|{_SPACED}|{TOKEN}"
_QUOTED = r"\"[^\"\n]{1,128}\"|“[^”\n]{1,128}”|「[^」\n]{1,128}」|(?<![a-z])'[^'\n]{1,128}'(?![a-z])"

CANDIDATE = re.compile(rf"{_QUOTED}|{SECRET}", re.I)
_SET_APART = re.compile(f"{_QUOTED}|{_SPELLED}", re.I)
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
STATE = re.compile(
    r"[a-z]+(?:ed|ing|able|ly)|in(?:correct|valid)|wrong|correct|right|valid|fine|ok|okay|lost|gone|stolen|forgotten|broken"
    r"|weak|strong|safe|secure|short|long|reset|new|old|what|work|use|change|now|again|here|there|stuck|sure|done|case.sensitive"
    r"|different|unknown|arrive|come|someone|anyone|get|set|pay|login|continue|ready|yes|thanks|easy|hard|simple|good|bad|empty"
    r"|blank|useless|private|due|late|sent|unblock|unlock|remember|reveal|know|see|find|check|enter|expire|mine|why|nope|yeah",
    re.I,
)
GRAMMAR = re.compile(
    r"\b(?:a|an|the|i|it|me|my|you|your|this|that|is|are|was|be|not|no|never|too|very|so|still|to|of|in|on|at|for|with|and|or|but"
    r"|just|also|always|now|being|what|how|where|case|all|\w+(?:ed|ing|ly))\b",
    re.I,
)


def is_ordinary(text: str, start: int, end: int) -> bool:
    """Whether this is a date, a year, an amount or a code that is no secret."""
    return bool(
        _DATE_OR_TIME.fullmatch(text, start, end)
        or _MEASURE.match(text, end)
        or _YEAR.match(text[max(0, start - 7) : end], min(start, 7))
        or (text[start].isdigit() and _ORDINARY_BEFORE.search(text, max(0, start - 16), start))
    )


def looks_secret(text: str, match: re.Match[str], group: int | str = 0) -> bool:
    token = match[group]
    if token == MASK or is_ordinary(text, *match.span(group)):
        return False
    if _SET_APART.fullmatch(token):
        return True
    return len(token) >= 3 and re.search(r"\d|\w[@#$%^&*_!+=]+\w|[@#$%^&*]", token) is not None


def is_document_number(token: str) -> bool:
    return len(re.findall(rf"\d|{_HAN_DIGIT}", token)) >= 6 and not re.fullmatch(
        r"\d{1,4}x\d{1,4}|[\d,]{1,4}00+", token
    )


def is_everyday_word(word: str) -> bool:
    return bool(STATE.fullmatch(word) or GRAMMAR.fullmatch(word))
