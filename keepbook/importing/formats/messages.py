"""Chat logs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC
from itertools import groupby
from typing import Any, NamedTuple

from api.routes.conversations import DraftSchema
from domain.access.callers import COMMAND_LINE
from domain.conversations import intake
from domain.conversations.intake import Draft
from domain.conversations.secrets import mask
from domain.errors import Problem
from keepbook.importing import tables, values
from keepbook.importing.formats import Format
from keepbook.importing.report import Report
from keepbook.importing.source import Source
from keepbook.importing.tables import CUSTOMER, TIME_NAMES, Column, Table, choice, verbatim
from keepbook.importing.values import Habits, Unreadable
from storage import clock

DEFAULT_CONVERSATION = "imported"
NOT_SAID = ("system", "developer", "tool", "function")
ROLES = {
    "user": "customer client human visitor 客户 用户 顾客 访客",
    "assistant": "agent advisor adviser bot ai gpt model support staff 客服 顾问 理财顾问 理财经理 助手 坐席 机器人",
    **dict.fromkeys(NOT_SAID, ""),
}


def _content(value: Any, habits: Habits) -> Any:
    """Model providers' logs hold a list of parts, of which only the text is kept."""
    if isinstance(value, list):
        texts = (part.get("text") if isinstance(part, dict) else part for part in value)
        return "\n".join(text for text in texts if isinstance(text, str))
    return verbatim(value, habits)


TABLE = Table(
    CUSTOMER,
    Column("conversation_id", "conversation session_id session thread_id chat_id 会话 会话id 会话编号 对话id"),
    Column("role", "sender_type speaker sender from author 角色 发送方 发言人", choice(**ROLES), required=True),
    Column("content", "text message body value 内容 消息 消息内容", _content, required=True, whole=True),
    Column("id", "message_id msg_id 消息id 消息编号"),
    Column("name", "sender_name speaker_name 姓名", verbatim),
    Column("created_at", f"sent_at create_time ts 发送时间 创建时间 {TIME_NAMES}", values.time),
    Column("channel", "", choice(advisory="投顾", support="客服")),
)


class Place(NamedTuple):
    customer: str
    conversation: str
    channel: str | None


Row = tuple[str, Draft]

_schema = DraftSchema()


def _message(row: dict[str, Any]) -> tuple[Place, Draft] | None:
    if row.get("role") in NOT_SAID:
        return None
    if (channel := row.pop("channel", None)) not in (None, *intake.CHANNELS):
        raise Unreadable(
            f"channel: Must be one of: {', '.join(intake.CHANNELS)}. Rename a column that means another thing."
        )
    row.setdefault("conversation_id", DEFAULT_CONVERSATION)
    return Place(tables.customer_of(row), tables.take_id(row, "conversation_id"), channel), _schema.load(row)


def _messages(source: Source, report: Report) -> Iterator[tuple[Place, Row]]:
    ids, said, unsaid = tables.Ids(), dict[bytes, bytes](), 0
    for where, message in TABLE.rows(source, report, _message):
        if message is None:
            unsaid += 1
            continue
        place, draft = message
        if draft.id is None:
            # Of the masked text, since a digest of a short secret would give it away.
            parts = place[:2], draft.role, mask(draft.content), draft.created_at and draft.created_at.astimezone(UTC)
            yield place, (where, replace(draft, id=ids.of(*parts)))
        elif said.setdefault(tables.digest(place[:2], draft.id), own := tables.digest(draft.content)) == own:
            yield place, (where, draft)
        else:
            report.refuse(where, "id: An earlier message of this conversation has it, with other content.")
    if unsaid:
        report.note(f"{unsaid} system and tool messages left out.")


def _batches(messages: Iterator[tuple[Place, Row]]) -> Iterator[tuple[Place, Sequence[Row]]]:
    """Dated messages may be regrouped. Others count as said on arrival, so they keep the file's order."""
    for _, run in groupby(messages, key=lambda message: bool(message[1][1].created_at) or message[0]):
        for place, rows in tables.grouped(run, intake.MAX_MESSAGES):
            now = clock.now()
            yield place, sorted(rows, key=lambda row: row[1].created_at or now)


def load(source: Source, report: Report) -> None:
    for place, rows in _batches(_messages(source, report)):
        try:
            ids = intake.post(COMMAND_LINE, place.customer, place.conversation, [d for _, d in rows], place.channel)
        except Problem as problem:
            for where, _ in rows:
                report.refuse(where, problem.detail)
        else:
            report.add(len(rows), ids["stored"], ids["receipt"])


FORMAT = Format.of_table("messages", TABLE, load, rank=10)
