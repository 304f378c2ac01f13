"""From the mentions in a mail's body and attachments to its orders, with all that is missing or doubtful flagged."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date

from domain.mail.reading import labels, mentions
from domain.mail.reading.flags import Flag
from domain.mail.reading.labels import FIELDS
from domain.mail.reading.mentions import EXACT, SENTENCE, Mention
from storage.mailbox import limits

FAR_DAYS = 30
QUANTITIES = {"amount", "shares"}
_WITHDRAWN = re.compile(
    r"(?:撤[销回]|取消|暂[停缓不]|不要|不再|不用|请勿|别)[^\n,。;]{0,12}?(?:申购|认购|赎回|订单|申请|交易)|撤单|作废"
    r"|(?:cancel|disregard|do not|don't)\b[^\n.]{0,24}?(?:order|subscri|rede|buy|sell|execute|process)"
)


@dataclass(frozen=True)
class Source:
    text: str
    attachment: int | None = None  # None for the subject and body.
    unsure: Sequence[str] = ()


@dataclass(frozen=True)
class Field:
    value: str
    quote: str
    attachment: int | None


@dataclass(frozen=True)
class Order:
    fields: dict[str, Field]
    flags: list[Flag]


Said = list[tuple[Mention, Source]]


def _fields(said: Said) -> set[str]:
    """The fields that are spoken of. An amount and shares count as one."""
    return {"amount" if mention.field in QUANTITIES else mention.field for mention, _ in said}


def _filled(said: Said, common: Said) -> Said:
    """With what is said once for several orders, such as the account above a table."""
    own = _fields(said)
    return said + [pair for pair in common if not _fields([pair]) & own]


def _few(said: Said) -> Said:
    """The first few different mentions of each field, since each of many orders will carry them."""
    seen: Counter[tuple[str, int]] = Counter()
    distinct = {(m.field, m.value, m.rank, m.doubt): (m, source) for m, source in said[::-1]}
    kept = []
    for mention, source in list(distinct.values())[::-1]:
        seen[mention.field, mention.rank] += 1
        kept += [(mention, source)] if seen[mention.field, mention.rank] <= 5 else []
    return kept


def _blocks(labelled: Said) -> tuple[list[Said], Said]:
    """Several forms in one text, each begun by the first field that repeats; and what they share."""
    counts = Counter(mention.field for mention, _ in labelled if mention.rank == EXACT)
    if counts["product"] < 2 or counts["amount"] + counts["shares"] < 2:
        return [labelled], []
    opener = next(m.field for m, _ in labelled if m.rank == EXACT and counts[m.field] == counts["product"])
    blocks: list[Said] = [[]]
    for pair in labelled:
        if pair[0].field == opener and pair[0].rank == EXACT:
            blocks.append([])
        blocks[-1].append(pair)
    once = [pair for pair in labelled if counts[pair[0].field] == 1 and pair[0].field in ("account", "date")]
    return blocks[1:], blocks[0] + once


def _candidates(source: Source) -> tuple[list[Said], Said]:
    """The orders that one source seems to hold, and all that it says outside tables."""
    found = mentions.find(source.text)
    labelled, unlabelled = ([(m, source) for m in group] for group in (found.labelled, found.unlabelled))
    blocks, shared = _blocks(labelled)
    rows = [[(mention, source) for mention in row] for row in found.rows]
    if not rows and len(blocks) == 1:
        groups = [labelled + unlabelled]
    else:
        whole = [block for block in blocks if {"product", "amount"} <= _fields(block)]
        common = _few([p for p in (shared if whole else labelled) + unlabelled if not _is_particular(p[0], rows)])
        groups = [_filled(group, common) for group in rows + (whole if rows else blocks)]
    return [group for group in groups if _is_order(group)], _few(labelled + unlabelled)


def _is_particular(mention: Mention, rows: list[Said]) -> bool:
    """Whether it cannot be meant for each of several orders."""
    return mention.field in QUANTITIES or (mention.field == "product" and (mention.rank == SENTENCE or not rows))


def _is_order(said: Said) -> bool:
    fields = _fields(said) - {"currency"}
    return len(fields) >= 2 and bool(fields & {"product", "amount"})


def _products(said: Said) -> set[str]:
    return {m.value.upper() for m, _ in said if m.field == "product" and m.value}


def _with_covering_note(attached: list[Said], in_body: list[Said], note: Said) -> list[Said]:
    """A body beside one attached order speaks of that order, unless it gives a whole one for another product."""
    if not attached:
        return in_body
    others = [said for said in in_body if {"product", "amount"} <= _fields(said)]
    if len(attached) == 1 and len(in_body) <= 1:
        if others and _products(attached[0]) and _products(others[0]).isdisjoint(_products(attached[0])):
            return attached + others
        return [attached[0] + (in_body[0] if in_body else note)]
    common = [pair for pair in note if pair[0].field in ("kind", "account", "date")]
    return [_filled(said, common) for said in attached] + others


def _is_unsure(mention: Mention, source: Source) -> bool:
    words = source.text[slice(*mention.span)]
    return bool(words) and any(words in part or part.strip() in words for part in source.unsure)


def _settle(field: str, said: Said) -> tuple[Field | None, list[Flag]]:
    """One field's value. A lower rank speaks only where no higher one does, but may still contradict it."""
    said = [pair for pair in said if pair[0].field == field]
    if not said:
        return None, []
    top = max(mention.rank for mention, _ in said)
    speaking = [(m, source) for m, source in said if m.rank == top]
    values = {m.value.upper(): m.quote for m, _ in speaking[::-1] if m.value}
    doubts = [(m.doubt or "low_confidence", m.quote) for m, source in speaking if m.doubt or _is_unsure(m, source)]
    flags = [Flag(field, code, (quote,)) for code, quote in dict(doubts).items()]
    lower = {m.value.upper(): m.quote for m, _ in said if m.value and m.rank < top}
    # A title may offer both kinds, and a mail may carry other dates and accounts than the order's.
    disagrees = field not in ("date", "account") and values and lower and values.keys().isdisjoint(lower)
    if len(values) > 1 or disagrees:
        quotes = [*reversed(values.values()), *(lower.values() if disagrees else ())]
        return None, [*flags, Flag(field, "contradictory", tuple(quotes[:5]))]
    return next((Field(m.value, m.quote, source.attachment) for m, source in speaking if m.value), None), flags


def _whole_order_flags(fields: dict[str, Field], flagged: set[str | None], sent: date | None) -> Iterator[Flag]:
    kind, known = fields["kind"].value if "kind" in fields else None, fields.keys() | flagged
    yield from (Flag(name, "missing") for name in ("kind", "product", "account", "date") if name not in known)
    if not known & QUANTITIES:
        yield Flag("shares" if kind == "redemption" else "amount", "missing")
    if fields.keys() >= QUANTITIES:
        yield Flag("shares", "amount_and_shares", (fields["amount"].quote, fields["shares"].quote))
    elif kind == "subscription" and "shares" in fields:
        yield Flag("shares", "shares_to_subscribe", (fields["shares"].quote,))
    if sent and "date" in fields and abs((date.fromisoformat(fields["date"].value) - sent).days) > FAR_DAYS:
        yield Flag("date", "far_date", (fields["date"].quote,))


def _order(said: Said, sent: date | None, of_mail: list[Flag]) -> Order:
    settled = {name: _settle(name, said) for name in FIELDS}
    fields = {name: field for name, (field, _) in settled.items() if field}
    flags = [flag for _, flags in settled.values() for flag in flags]
    flags += list(_whole_order_flags(fields, {flag.field for flag in flags}, sent))
    flags += [replace(flag, field="amount") for flag in _settle("currency", said)[1]]
    return Order(fields, flags + of_mail)


def read(body: Source, attachments: Sequence[Source] = (), sent: date | None = None) -> list[Order]:
    """Raises `Unreadable` when the mail holds too many orders."""
    in_body, note = _candidates(body)
    attached = [said for source in attachments for said in _candidates(source)[0]]
    candidates = _with_covering_note(attached, in_body, note)
    limits.check(len(candidates), limits.ORDERS, "too_many_orders")
    # Only the body is searched: the small print of a printed form always speaks of cancelling.
    withdrawn = _WITHDRAWN.search(labels.plain(body.text))
    of_mail = [Flag(None, "withdrawn", (body.text[slice(*withdrawn.span())],))] if withdrawn else []
    return [_order(said, sent, of_mail) for said in candidates]
