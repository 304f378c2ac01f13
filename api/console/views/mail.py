"""An operator's mail, orders and notifications."""

from flask import request
from werkzeug import Response

from api.auth import caller
from api.console.pages import go, load, pages, show, window
from api.routes.mail import ConfirmationSchema, CorrectionSchema, download_attachment
from api.routes.notifications import NewNotificationSchema
from domain.mail import fetching, gates, inbox, orders
from domain.mail import notifications as notices
from domain.mail.reading.flags import REASONS
from domain.mail.reading.labels import FIELDS
from storage.ledger.paging import Window
from storage.mailbox.limits import PROBLEMS


def _version() -> int | None:
    """The version that the page showed, so that nobody decides on what they have not seen."""
    return request.form.get("version", type=int)


@pages.get("/mail")
def mail() -> str:
    mails, pending = inbox.listed(caller(), window()), orders.listed(caller(), Window(limit=20), "pending")
    return show("mail", mails=mails, pending=pending, report=gates.status(caller()))


@pages.get("/mail/<id:id>")
def one_mail(id: int) -> str:
    return show("one_mail", opened=inbox.opened(caller(), id), names=FIELDS, reasons=REASONS | PROBLEMS)


@pages.get("/mail/<id:id>/attachments/<id:number>")
def attachment(id: int, number: int) -> Response:
    file: Response = download_attachment(mail=id, number=number)
    return file


@pages.post("/mail/<id:id>/acknowledge")
def acknowledge_mail(id: int) -> Response:
    inbox.acknowledge(caller(), id)
    return go("mail", done="saved")


@pages.post("/mail/<id:id>/orders")
def enter_order(id: int) -> Response:
    orders.enter(caller(), id, **load(CorrectionSchema))
    return go("one_mail", id=id, done="saved")


@pages.post("/orders/<id:id>/correct")
def correct_order(id: int) -> Response:
    order, given = orders.get(caller(), id), load(CorrectionSchema)
    # Naming a field ends its flags, so only those that the operator changed are named.
    changes = {name: given.get(name) for name in FIELDS if given.get(name) != order.value(name)}
    orders.correct(caller(), id, _version(), **changes)
    return go("one_mail", id=order.mail_id, done="saved")


@pages.post("/orders/<id:id>/confirm")
def confirm_order(id: int) -> Response:
    orders.confirm(caller(), id, version=_version(), **load(ConfirmationSchema))
    return go("mail", done="order_confirmed")


@pages.post("/orders/<id:id>/dismiss")
def dismiss_order(id: int) -> Response:
    orders.dismiss(caller(), id, _version())
    return go("mail", done="saved")


@pages.post("/mailboxes/<id:id>/<any(retry, skip):action>")
def unblock(id: int, action: str) -> Response:
    (fetching.retry if action == "retry" else fetching.skip)(caller(), id)
    return go("mail", done="saved")


@pages.get("/notifications")
def notifications() -> str:
    return show("notifications", notifications=notices.listed(caller(), window()), report=gates.status(caller()))


@pages.post("/notifications")
def draft_notification() -> Response:
    notices.draft(caller(), **load(NewNotificationSchema))
    return go("notifications", done="saved")


@pages.post("/notifications/<id:id>/<any(send, cancel):action>")
def work_on_notification(id: int, action: str) -> Response:
    if action == "send":
        notices.send(caller(), id, _version())
    else:
        notices.cancel(caller(), id)
    return go("notifications", done="saved")
