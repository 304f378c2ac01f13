"""Signing in and out, and choosing a language."""

from urllib.parse import urlsplit

from flask import redirect, request, url_for
from werkzeug import Response

from api.auth import caller
from api.console import language, navigation, signin
from api.console.pages import go, pages, show
from domain.access import keys, sessions, tokens

YEAR_SECONDS = 365 * 86_400


@pages.get("")
@pages.get("/")
def home() -> Response:
    return go(navigation.offered(caller())[0][0])


@pages.route("/sign-in", methods=["GET", "POST"])
def sign_in() -> Response | str:
    if request.method != "POST":
        return show("sign_in")
    given = request.form.get("key", "").strip()
    if tokens.is_token(given):
        tokens.authenticate(given)
        return signin.set_cookie(go("home"), signin.COOKIE, given)
    return signin.set_cookie(go("home"), signin.COOKIE, sessions.grant(keys.authenticate(given), "session"))


@pages.get("/enter")
def enter() -> Response:
    if request.method == "HEAD":  # A link checker must not use the link up.
        return Response()
    return signin.set_cookie(go("home"), signin.COOKIE, sessions.redeem(request.args.get("code", "")))


@pages.post("/sign-out")
def sign_out() -> Response:
    sessions.end(request.cookies[signin.COOKIE])
    return signin.set_cookie(go("sign_in"), signin.COOKIE, "", max_age=0)


@pages.get("/language/<any(en, zh):choice>")
def choose_language(choice: str) -> Response:
    home, came_from = url_for(".sign_in").removesuffix("/sign-in"), urlsplit(request.referrer or "")
    back = f"{came_from.path}?{came_from.query}" if came_from.path.startswith(f"{home}/") else home
    return signin.set_cookie(redirect(back.removesuffix("?"), 303), language.COOKIE, choice, YEAR_SECONDS)
