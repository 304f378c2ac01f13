"""The words that forms put before an order's fields."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from domain.text import normalize

FIELDS = ("kind", "product", "account", "amount", "shares", "date")

_DEAL = "(?:申购|认购|赎回|买入|卖出|购买|申请|交易|委托|订单)"
_DEAL_EN = r"(?:subscription|redemption|purchase|order|trade|transaction|dealing|application)[ _-]?"
_NUMBER = r"(?:[ _-]?(?:number|no\.?|id|#))?"
# Each group is named for its field. An `any_` label could be about something else, and yields to an exact one.
_NAMES = {
    # Not fields. They end the value before them, and keep `银行账号` from being read as `账号`.
    "other": "(?:银行卡?|收款|付款|汇款|缴款|回款|托管|募集|监管)[账帐][号户]|[账帐]户(?:名称?|密码|类型|余额)"
    "|(?:基金|产品)(?:名称|简称|全称|类型|类别)|(?:客户|投资[者人]|证件|份额)(?:名称|姓名|类型|类别|号码)"
    "|(?:出生|发送|打印|成立|到期|有效|到[账帐]|确认|开户)(?:日期|时间)|(?:持有|剩余|可用|最低|费用|手续费|合计|总)(?:份额|金额)"
    rf"|bank account{_NUMBER}|account (?:name|holder|type)|(?:fund|product) (?:name|type)|date of birth"
    "|(?:birth|settlement|expiry|print) date|(?:fee|total|minimum) amount|share class",
    "kind": f"(?:业务|{_DEAL})(?:类型|类别|种类|方向)|买卖方向|{_DEAL_EN}(?:type|kind|side)",
    "product": r"(?:基金|产品|证券)(?:代码|编号|编码)|(?:fund|product)[ _-]?(?:code|id|number|no\.?)|isin",
    "account": f"(?:基金交易|基金|交易|资金|客户|投资[者人]|理财)[账帐](?:户号?|号)"
    rf"|(?:fund|trading|investor|client|customer)[ _-]?account{_NUMBER}",
    "amount": f"{_DEAL}?金额|(?:{_DEAL_EN})?amount",
    "shares": f"{_DEAL}?份[额数]|(?:{_DEAL_EN}|number of )?(?:shares|units)",
    "date": f"{_DEAL}(?:日期?|时间)|{_DEAL_EN}date",
    "currency": "币种|currency",
    "again": "[大小]写(?:金额|份额)?|in (?:words|figures)",
    "any_kind": "类型|方向|操作|业务|type|kind|side|action",
    "any_product": "代码|基金|产品|fund|product|code",
    "any_account": f"[账帐](?:户号?|号)|a/c{_NUMBER}|account{_NUMBER}",
    "any_date": "日期|date",
}


def _spaced(pattern: str) -> str:
    """Forms spread a short label out to line it up, as in `金  额`."""
    return re.sub(r"\[[\u3400-\u9fff]+\]|[\u3400-\u9fff]", r"(?:\g<0> {0,4})", pattern)


_LABEL = re.compile(
    "(?<![a-z])(?:" + "|".join(f"(?P<{name}>{_spaced(words)})" for name, words in _NAMES.items()) + ")(?![a-z])"
    r"(?P<note>(?: ?[(\[【][^()\[\]【】\d\n\t]{1,20}[)\]】]| ?[大小]写| in (?:words|figures)|/万?[元份]){0,2})"
)


@dataclass(frozen=True, slots=True)
class Label:
    field: str
    exact: bool
    words: str  # With its note, such as `(万元)`.
    start: int
    end: int


@lru_cache(maxsize=20_000)
def _plain(character: str) -> str:
    return form if len(form := normalize(character)) == 1 else character


def plain(text: str) -> str:
    """Normalised one character for one, so that positions still hold in the original."""
    return text.translate({ord(character): _plain(character) for character in set(text)})


def half_width(text: str) -> str:
    return unicodedata.normalize("NFKC", text)


def within(line: str) -> Iterator[Label]:
    for match in _LABEL.finditer(line):
        name = next(name for name in _NAMES if match[name])
        yield Label(name.removeprefix("any_"), not name.startswith("any_"), match[0], *match.span())


def heading(cell: str) -> Label | None:
    """The label that is all of a cell, in one language or in two."""
    cell = " ".join(cell.split()).strip(" *:\"'")
    labels = list(within(cell)) if len(cell) <= 80 else []
    rest = _LABEL.sub("", cell).strip(" /()") if labels else ""
    return labels[0] if labels and not rest else None


def header(cells: list[str]) -> list[Label | None] | None:
    """The columns that a row names, if it is a table's header: three fields or more, and no value."""
    if not 3 <= len(cells) <= 200 or any(re.search(r"\d{3}", cell) for cell in cells):
        return None
    labels = [heading(cell) for cell in cells]
    return labels if len({label.field for label in labels if label and label.field in FIELDS}) >= 3 else None
