"""An admin's pages."""

from flask import request
from marshmallow import Schema
from werkzeug import Response

from api.auth import caller
from api.console.pages import PAGE_SIZE, go, load, pages, show, window
from api.fields import ref
from api.routes.access import NewKeySchema
from api.routes.forgetting import ErasureSchema
from api.routes.knowledge import FileQuery, NewDocumentSchema
from domain.access import keys as key_list
from domain.access import staff
from domain.forgetting import log, requests
from domain.knowledge import documents, files
from domain.memory import review


class CustomerForm(Schema):
    customer = ref(required=True)


class AssignmentForm(CustomerForm):
    staff = ref(required=True)


@pages.get("/candidates")
def candidates() -> str:
    return show("candidates", awaiting=review.awaiting(caller(), window()))


@pages.post("/candidates/<customer>/<id:memory>/<any(approve, reject):verdict>")
def judge(customer: str, memory: int, verdict: str) -> Response:
    (review.approve if verdict == "approve" else review.reject)(caller(), customer, memory)
    return go("candidates", done="approved" if verdict == "approve" else "rejected")


@pages.route("/keys", methods=["GET", "POST"])
def keys() -> str:
    """A new key is shown on the form's own reply, since it is kept nowhere."""
    form = {**request.form.to_dict(), "roles": request.form.getlist("roles")}
    issued = key_list.issue(caller(), **load(NewKeySchema, form)) if request.method == "POST" else None
    return show("keys", keys=key_list.listed(caller(), window()), issued=issued)


@pages.post("/keys/<id:id>/revoke")
def revoke_key(id: int) -> Response:
    key_list.revoke(caller(), id)
    return go("keys", done="saved")


@pages.get("/assignments")
def assignments() -> str:
    after = request.args.get("after_staff", ""), request.args.get("after", "")
    pairs = staff.assigned(caller(), PAGE_SIZE + 1, request.args.get("staff") or None, after)
    return show("assignments", pairs=pairs[:PAGE_SIZE], more=len(pairs) > PAGE_SIZE)


@pages.post("/assignments/<any(assign, withdraw):action>")
def change_assignment(action: str) -> Response:
    form = load(AssignmentForm)
    (staff.assign if action == "assign" else staff.withdraw)(caller(), **form)
    return go("assignments", staff=form["staff"], done="saved")


@pages.get("/knowledge")
def knowledge() -> str:
    return show("knowledge", documents=documents.listed(caller(), window()))


@pages.post("/knowledge")
def add_knowledge() -> Response:
    if file := request.files.get("file"):
        form = load(FileQuery, {**request.form.to_dict(), "name": file.filename})
        ids = files.add(caller(), data=file.read(), **form)
    else:
        ids = documents.add(caller(), documents.Draft(**load(NewDocumentSchema)))
    return go("knowledge", done="saved", receipt=ids["receipt"])


@pages.route("/knowledge/<id:id>", methods=["GET", "POST"])
def document(id: int) -> Response | str:
    if request.method != "POST":
        return show("document", document=documents.get(caller(), id))
    return go("knowledge", done="saved", receipt=documents.update(caller(), id, **load(NewDocumentSchema))["receipt"])


@pages.post("/knowledge/<id:id>/remove")
def remove_knowledge(id: int) -> Response:
    return go("knowledge", done="saved", receipt=documents.remove(caller(), id)["receipt"])


@pages.get("/audit")
def audit() -> str:
    return show("audit", entries=staff.audit_trail(caller(), request.args.get("customer") or None, window()))


@pages.get("/erasures")
def erasures() -> str:
    return show("erasures", erasures=log.listed(caller(), window()))


@pages.post("/erasures")
def erase() -> Response:
    ids = requests.erase(caller(), **load(CustomerForm), **load(ErasureSchema))
    return go("erasures", done="erased", receipt=ids["receipt"])
