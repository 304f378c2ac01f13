from typing import Any

from marshmallow import Schema, fields, post_load

from api.auth import caller
from api.blueprint import IDEMPOTENT, C, Routes
from api.fields import AcceptedSchema, Bounded, PageQuery, Time, not_in_future, one_of, page_of, ref, text
from domain.conversations import intake, reads
from storage.ledger.paging import Window

routes = Routes("conversations", "What was said")


class DraftSchema(Schema):
    role = one_of(("user", "assistant"), required=True)
    content = text(intake.MAX_CHARACTERS, required=True)
    id = ref(allow_none=True)
    name = text(64, allow_none=True)
    created_at = Time(allow_none=True, validate=not_in_future)

    @post_load
    def _draft(self, data: dict[str, Any], **_: Any) -> intake.Draft:
        return intake.Draft(**data)


class NewMessagesSchema(Schema):
    conversation_id = ref(required=True)
    channel = one_of(intake.CHANNELS)
    messages = Bounded(fields.Nested(DraftSchema), intake.MAX_MESSAGES, required=True)


class MessagesAcceptedSchema(AcceptedSchema):
    stored = fields.Integer(metadata={"description": "How many of the messages were new."})


class ConversationSchema(Schema):
    id = fields.String(attribute="ref")
    channel = fields.String()
    created_at = Time()


class MessageSchema(Schema):
    id = fields.String(attribute="ref")
    conversation_id = fields.String(attribute="conversation_ref")
    role = fields.String()
    name = fields.String(allow_none=True)
    content = fields.String()
    created_at = Time()


@routes.post(f"{C}/messages")
@routes.doc(**IDEMPOTENT)
@routes.body(NewMessagesSchema)
@routes.response(202, MessagesAcceptedSchema)
def post_messages(customer: str, **body: Any) -> object:
    """Add messages to a conversation. They are stored when the reply comes; memories follow."""
    return intake.post(caller(), customer, **body)


@routes.get(f"{C}/conversations")
@routes.query(PageQuery)
@routes.response(200, page_of(ConversationSchema))
def list_conversations(customer: str, window: Window) -> object:
    """List a customer's conversations, newest first."""
    return reads.listed(caller(), customer, window)


@routes.get(f"{C}/conversations/<conversation>/messages")
@routes.query(PageQuery)
@routes.response(200, page_of(MessageSchema))
def list_messages(customer: str, conversation: str, window: Window) -> object:
    """Read a conversation in the order it was said."""
    return reads.transcript(caller(), customer, conversation, window)
