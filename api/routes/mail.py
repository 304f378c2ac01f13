import io
import re
from dataclasses import asdict
from decimal import Decimal
from typing import Any

from flask import Response, request, send_file
from marshmallow import Schema, ValidationError, fields, post_load, validate

from api.auth import caller
from api.blueprint import IDEMPOTENT, Routes
from api.fields import AcceptedSchema, PageQuery, Time, day, one_of, page_of, ref
from api.versions import IF_MATCH, if_match
from domain.mail import fetching, inbox, intake, orders
from domain.mail.reading.flags import REASONS
from domain.mail.reading.values import LARGEST
from storage.mailbox import limits
from storage.settings.mail import ADDRESS

routes = Routes("mail", "Orders that arrive by mail")

BINARY = {"schema": {"type": "string", "format": "binary"}}


class Explained(fields.String):
    """The sentence for a stored code."""

    def __init__(self, attribute: str, sentences: dict[str, str]) -> None:
        super().__init__(attribute=attribute, allow_none=True, dump_only=True)
        self._sentences = sentences

    def _serialize(self, value: Any, attr: Any, obj: Any, **kwargs: Any) -> str | None:
        return self._sentences.get(value)


class OrderFieldSchema(Schema):
    value = fields.String()
    quote = fields.String(allow_none=True, metadata={"description": "The words that it was read from."})
    attachment = fields.Integer(allow_none=True, metadata={"description": "Its number, or null for the body."})
    corrected_by = fields.String()


class FlagSchema(Schema):
    field = fields.String(allow_none=True)
    code = fields.String()
    reason = Explained("code", REASONS)
    quotes = fields.List(fields.String())


class OrderSchema(Schema):
    id = fields.Integer()
    mail_id = fields.Integer(allow_none=True)
    status = fields.String()
    version = fields.Integer()
    given = fields.Dict(fields.String(), fields.Nested(OrderFieldSchema), attribute="fields", data_key="fields")
    flags = fields.List(fields.Nested(FlagSchema))
    customer_id = fields.String(attribute="customer_ref", allow_none=True)
    trade_id = fields.String(attribute="trade_ref", allow_none=True)
    decided_by = fields.String(allow_none=True)
    created_at = Time()


class AttachmentSchema(Schema):
    number = fields.Integer()
    filename = fields.String()
    media_type = fields.String()
    size = fields.Integer()
    text = fields.String(allow_none=True)
    problem = fields.String(allow_none=True)
    reason = Explained("problem", limits.PROBLEMS)
    holds_secrets = fields.Boolean()
    kept = fields.Boolean(metadata={"description": "Whether the file can still be downloaded."})


class MailSummarySchema(Schema):
    id = fields.Integer()
    status = fields.String()
    problem = fields.String(allow_none=True)
    reason = Explained("problem", limits.PROBLEMS)
    subject = fields.String()
    sender = fields.String(metadata={"description": "What the From header claims. It proves nothing."})
    sender_name = fields.String()
    sent_at = Time(allow_none=True)
    created_at = Time()


class MailSchema(MailSummarySchema):
    text = fields.String()
    mailbox_id = fields.Integer(attribute="cursor_id", allow_none=True)
    uid = fields.Integer(allow_none=True)
    attachments = fields.List(fields.Nested(AttachmentSchema))
    orders = fields.List(fields.Nested(OrderSchema))


class MailAcceptedSchema(AcceptedSchema):
    id = fields.Integer()
    stored = fields.Boolean(metadata={"description": "False when this mail had been taken in before."})


class MailQuery(PageQuery):
    status = one_of(inbox.STATUSES)


class OrderQuery(PageQuery):
    status = one_of(orders.STATUSES)


def _check_quantity(number: Decimal) -> None:
    if not 0 < number < LARGEST or number != round(number, 2):
        raise ValidationError(f"Must be above 0 and below {LARGEST:,}, with two decimal places at most.")


class CorrectionSchema(Schema):
    """A field that is named takes that value, and null empties it."""

    kind = one_of(tuple(orders.SIDES), allow_none=True)
    product = ref(allow_none=True)
    account = ref(allow_none=True)
    amount = fields.Decimal(validate=_check_quantity, allow_none=True)
    shares = fields.Decimal(validate=_check_quantity, allow_none=True)
    date = day(1990, 2099, allow_none=True)

    @post_load
    def _as_text(self, data: dict[str, Any], **_: Any) -> dict[str, str | None]:
        return {n: f"{v:.2f}" if isinstance(v, Decimal) else v and str(v) for n, v in data.items()}


class ConfirmationSchema(Schema):
    customer = ref(required=True, data_key="customer_id")
    accept_flags = fields.Boolean()
    notify = fields.String(
        validate=validate.Regexp(rf"{ADDRESS}\Z", error="Must be one plain address."),
        metadata={"description": "Draft a confirmation to this address."},
    )


class OrderConfirmedSchema(AcceptedSchema):
    id = fields.Integer()
    trade_id = fields.String()
    notification_id = fields.Integer(allow_none=True)
    accepted_flags = fields.List(fields.String())


@routes.post("/mail")
@routes.doc(**IDEMPOTENT, requestBody={"required": True, "content": {"message/rfc822": BINARY}})
@routes.response(202, MailAcceptedSchema)
def post_mail() -> object:
    """Take in a mail, as if it had been fetched. Its attachments and orders are read when the receipt is done."""
    request.max_content_length = limits.MAIL_BYTES
    return intake.post(caller(), request.get_data())


@routes.get("/mail")
@routes.query(MailQuery)
@routes.response(200, page_of(MailSummarySchema))
def list_mail(**query: Any) -> object:
    """List mail, newest first."""
    return inbox.listed(caller(), **query)


@routes.get("/mail/<id:mail>")
@routes.response(200, MailSchema)
def read_mail(mail: int) -> object:
    """Read a mail, with the text of its attachments and its orders."""
    opened = inbox.opened(caller(), mail)
    return {**asdict(opened.mail), "attachments": opened.attachments, "orders": opened.orders}


@routes.delete("/mail/<id:mail>")
@routes.response(204)
def delete_mail(mail: int) -> None:
    """Delete a mail that holds no confirmed order."""
    inbox.delete(caller(), mail)


@routes.post("/mail/<id:mail>/acknowledge")
@routes.response(204)
def acknowledge_mail(mail: int) -> None:
    """Take a mail off the list of those that need attention."""
    inbox.acknowledge(caller(), mail)


@routes.get("/mail/<id:mail>/attachments/<id:number>")
@routes.doc(responses={200: {"description": "The file", "content": {"application/octet-stream": BINARY}}})
def download_attachment(mail: int, number: int) -> Response:
    """Download an attachment. It is a stranger's file, so a browser is never invited to show it."""
    name, content = inbox.download(caller(), mail, number)
    safe_name = re.sub(r"[^\w. ()\[\]-]", "_", name)
    reply = send_file(io.BytesIO(content), "application/octet-stream", True, safe_name, conditional=False)
    reply.headers.update({"Content-Security-Policy": "sandbox; default-src 'none'", "Cache-Control": "no-store"})
    return reply


@routes.post("/mail/<id:mail>/orders")
@routes.body(CorrectionSchema)
@routes.response(201, OrderSchema)
def enter_order(mail: int, **body: Any) -> object:
    """Enter an order that was not recognised."""
    return orders.enter(caller(), mail, **body)


@routes.get("/orders")
@routes.query(OrderQuery)
@routes.response(200, page_of(OrderSchema))
def list_orders(**query: Any) -> object:
    """List orders, newest first."""
    return orders.listed(caller(), **query)


@routes.get("/orders/<id:order>")
@routes.response(200, OrderSchema)
def read_order(order: int) -> object:
    """Read an order, with the words that each field came from."""
    return orders.get(caller(), order)


@routes.patch("/orders/<id:order>")
@routes.doc(**IF_MATCH)
@routes.body(CorrectionSchema)
@routes.response(200, OrderSchema)
def correct_order(order: int, **body: Any) -> object:
    """Correct fields, which ends their flags."""
    return orders.correct(caller(), order, if_match(), **body)


@routes.post("/orders/<id:order>/confirm")
@routes.doc(parameters=IDEMPOTENT["parameters"] + IF_MATCH["parameters"])
@routes.body(ConfirmationSchema)
@routes.response(202, OrderConfirmedSchema)
def confirm_order(order: int, **body: Any) -> object:
    """Link an order to a customer, and record its trade."""
    return orders.confirm(caller(), order, version=if_match(), **body)


@routes.post("/orders/<id:order>/dismiss")
@routes.doc(**IF_MATCH)
@routes.response(200, OrderSchema)
def dismiss_order(order: int) -> object:
    """Close an order without a trade."""
    return orders.dismiss(caller(), order, if_match())


@routes.post("/mailboxes/<id:mailbox>/retry")
@routes.response(204)
def retry_mailbox(mailbox: int) -> None:
    """Give the mail that blocks a cursor three more tries."""
    fetching.retry(caller(), mailbox)


@routes.post("/mailboxes/<id:mailbox>/skip")
@routes.response(204)
def skip_mail(mailbox: int) -> None:
    """Go on past the mail that blocks a cursor. It stays in the mailbox."""
    fetching.skip(caller(), mailbox)
