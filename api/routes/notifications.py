from dataclasses import asdict
from typing import Any

from marshmallow import Schema, fields

from api.auth import caller
from api.blueprint import IDEMPOTENT, Routes
from api.fields import PageQuery, Time, one_of, page_of, ref, text
from api.versions import IF_MATCH, if_match
from domain.mail import notifications

routes = Routes("notifications", "Mail that goes out")


class NotificationVersionSchema(Schema):
    version = fields.Integer()
    recipient = fields.String()
    subject = fields.String()
    body = fields.String()
    author = fields.String()
    created_at = Time()


class NotificationSchema(Schema):
    id = fields.Integer()
    kind = fields.String()
    status = fields.String()
    version = fields.Integer()
    customer_id = fields.String(attribute="customer_ref", allow_none=True)
    recipient = fields.String()
    subject = fields.String()
    body = fields.String()
    send_at = Time(allow_none=True)
    due_at = Time(allow_none=True, metadata={"description": "When a draft expires, or a scheduled one is next tried."})
    tries = fields.Integer()
    account = fields.String(allow_none=True)
    error = fields.String(allow_none=True)
    sent_at = Time(allow_none=True)
    created_at = Time()


class NotificationHistorySchema(NotificationSchema):
    versions = fields.List(fields.Nested(NotificationVersionSchema))


class NewNotificationSchema(Schema):
    recipient = text(254, required=True)
    subject = text(notifications.MAX_SUBJECT, required=True)
    body = text(notifications.MAX_BODY, required=True)
    customer = ref(data_key="customer_id")
    send_at = Time(allow_none=True)


class NotificationEditSchema(Schema):
    recipient = text(254)
    subject = text(notifications.MAX_SUBJECT)
    body = text(notifications.MAX_BODY)
    send_at = Time(allow_none=True)


class NotificationQuery(PageQuery):
    status = one_of(notifications.STATUSES)


@routes.post("/notifications")
@routes.doc(**IDEMPOTENT)
@routes.body(NewNotificationSchema)
@routes.response(201, NotificationSchema)
def draft_notification(**content: Any) -> object:
    """Write a draft. It expires after 7 days unless it is released."""
    return notifications.draft(caller(), **content)


@routes.get("/notifications")
@routes.query(NotificationQuery)
@routes.response(200, page_of(NotificationSchema))
def list_notifications(**query: Any) -> object:
    """List notifications, newest first."""
    return notifications.listed(caller(), **query)


@routes.get("/notifications/<id:notification>")
@routes.response(200, NotificationHistorySchema)
def read_notification(notification: int) -> object:
    """Read a notification with all of its versions."""
    found, versions = notifications.get(caller(), notification)
    return {**asdict(found), "versions": versions}


@routes.patch("/notifications/<id:notification>")
@routes.doc(**IF_MATCH)
@routes.body(NotificationEditSchema)
@routes.response(200, NotificationSchema)
def edit_notification(notification: int, **changes: Any) -> object:
    """Make a new version, which is a draft again."""
    return notifications.edit(caller(), notification, if_match(), **changes)


@routes.post("/notifications/<id:notification>/send")
@routes.doc(**IF_MATCH)
@routes.response(202, NotificationSchema)
def send_notification(notification: int) -> object:
    """Release a draft, for now or for its `send_at`; or have a failed one sent again."""
    return notifications.send(caller(), notification, if_match())


@routes.post("/notifications/<id:notification>/cancel")
@routes.response(200, NotificationSchema)
def cancel_notification(notification: int) -> object:
    """Cancel one that has not gone out."""
    return notifications.cancel(caller(), notification)
