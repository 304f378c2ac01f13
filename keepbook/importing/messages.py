"""Chat logs in JSON Lines."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import orjson
from marshmallow import EXCLUDE, ValidationError, post_load

from api.fields import one_of, ref
from api.problems import field_errors
from api.routes.conversations import DraftSchema
from domain.conversations import intake
from domain.conversations.secrets import mask

Complain = Callable[[int, str], None]


class LineSchema(DraftSchema):
    customer_id = ref(required=True)
    conversation_id = ref(required=True)
    channel = one_of(intake.CHANNELS, load_default=None)

    @post_load
    def _draft(self, data: dict[str, Any], **_: Any) -> Any:
        place = data.pop("customer_id"), data.pop("conversation_id"), data.pop("channel")
        return place, intake.Draft(**data)


@dataclass
class Batch:
    customer: str
    conversation: str
    channel: str | None
    first_line: int
    drafts: list[intake.Draft] = field(default_factory=list)


def batches(lines: Iterable[str], complain: Complain) -> Iterator[Batch]:
    """Runs of messages from one conversation. A bad line is reported, and the rest go on."""
    schema, repeats, batch = LineSchema(unknown=EXCLUDE), Counter[bytes](), None
    for number, line in enumerate(lines, start=1):
        if not line.strip():
            continue
        try:
            place, draft = schema.load(orjson.loads(line))
        except orjson.JSONDecodeError as error:
            complain(number, f"not valid JSON at character {error.pos}")
            continue
        except ValidationError as error:
            complain(number, " ".join(f"{name}: {why}" for name, why in field_errors(error.messages)))
            continue
        if batch and ((batch.customer, batch.conversation, batch.channel) != place or _is_full(batch)):
            yield batch
            batch = None
        batch = batch or Batch(place[0], place[1], place[2], number)
        batch.drafts.append(draft if draft.id else _with_id(draft, place, repeats))
    if batch:
        yield batch


def _is_full(batch: Batch) -> bool:
    return len(batch.drafts) == intake.MAX_MESSAGES


def _with_id(draft: intake.Draft, place: tuple[str, ...], repeats: Counter[bytes]) -> intake.Draft:
    """An id that the same line gets again in a second run, so that nothing is doubled."""
    digest = hashlib.sha256(orjson.dumps([place[:2], draft.role, mask(draft.content), draft.created_at])).digest()[:12]
    repeats[digest] += 1
    return replace(draft, id=f"{digest.hex()}-{repeats[digest]}")
