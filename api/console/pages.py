"""What all pages share: signing in, security headers, forms and errors."""

from collections.abc import Mapping
from typing import Any

from flask import Blueprint, g, redirect, render_template, request, url_for
from marshmallow import EXCLUDE, Schema, ValidationError
from werkzeug import Response
from werkzeug.exceptions import RequestEntityTooLarge

from api import problems
from api.console import language, navigation, signin
from api.fields import PageQuery
from domain.access import policy
from domain.errors import Invalid, Problem, Unauthenticated
from storage.errors import Unavailable
from storage.ledger.paging import Window

pages = Blueprint("console", __name__, url_prefix="/console", template_folder="templates", static_folder="static")

PAGE_SIZE = 50
OPEN = {f"console.{view}" for view in ("static", "sign_in", "enter", "choose_language")}
# The API's wording of these speaks of headers and fields, which a form does not show.
FOR_FORMS = {
    "stale_version": "This has changed since you opened it. Load the page again, and check it before you go on.",
    "order_flagged": "The order still has flags. Correct it, or tick the box to say that you have checked them.",
}
POLICY = (
    "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
)


@pages.before_request
def _admit() -> None:
    signin.require_same_site()
    if request.endpoint not in OPEN:
        signin.resume()


@pages.after_request
def _protect(response: Response) -> Response:
    response.headers.setdefault("Content-Security-Policy", POLICY)
    response.headers["Referrer-Policy"] = "same-origin"
    return response


def _here(**changes: object) -> str:
    """This page's address, with some of its parameters changed."""
    kept = {name: value for name, value in request.args.items() if name != "done" and not name.startswith("_")}
    arguments: dict[str, Any] = {**kept, **(request.view_args or {}), **changes}
    arguments.pop("endpoint", None)
    return url_for(request.endpoint or ".home", **arguments)


pages.add_app_template_global(language.phrase, "_")
pages.add_app_template_global(signin.csrf_token, "csrf_token")
pages.add_app_template_global(_here, "here")
for _filter in (language.word, language.label, language.value, language.quantity, language.when, language.explanation):
    pages.add_app_template_filter(_filter)


def show(template: str, **values: Any) -> str:
    caller = g.get("caller")
    return render_template(
        f"{template}.html",
        language=language.current(),
        me=caller,
        offered=navigation.offered(caller) if caller else [],
        may=lambda action: policy.could(g.caller, getattr(policy, action)),
        **values,
    )


def go(view: str, **arguments: Any) -> Response:
    """After a form: to a page that can be loaded again without sending it twice."""
    return redirect(url_for(f".{view}", **arguments), 303)


def load(schema: type[Schema], given: Mapping[str, Any] | None = None) -> Any:
    """A form, checked by the API's own schema. A field that was left empty counts as not given."""
    values = {name: value for name, value in (request.form if given is None else given).items() if value != ""}
    try:
        return schema(unknown=EXCLUDE).load(values)
    except ValidationError as error:
        raise Invalid(*next(problems.field_errors(error.messages))) from error


def window() -> Window:
    return Window(load(PageQuery, request.args)["window"].cursor, PAGE_SIZE)


@pages.errorhandler(Unauthenticated)
def _ask_to_sign_in(error: Unauthenticated) -> Any:
    return go("sign_in") if error.code == "missing_session" else (show("sign_in", problem=error), 401)


@pages.errorhandler(Problem)
def _refused(error: Problem) -> Any:
    detail = language.field_error(error.field, error.reason) if isinstance(error, Invalid) else error.detail
    return show("problem", code=error.code, detail=FOR_FORMS.get(error.code, detail)), problems.status_of(error)


@pages.errorhandler(Unavailable)
def _unavailable(error: Unavailable) -> Any:
    return show("problem", code="unavailable", detail=f"{error.store} is not available. Try again in a moment."), 503


@pages.errorhandler(RequestEntityTooLarge)
def _too_large(error: RequestEntityTooLarge) -> Any:
    return show("problem", code="too_large", detail="That is too large to send."), 413
