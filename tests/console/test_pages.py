import re
from pathlib import Path

import httpx
import pytest

from api.console import language, navigation
from tests.access.matrix import EVERYONE, READERS, World, any_
from tests.support import ledger
from tests.support.runs import ask

ADMINS, OPERATORS = any_("admin"), any_("operator")
STAFF = any_("advisor", "risk", "operator", "admin")
OWNERS = {"customer", "other customer"}  # Each reaches their own.
# Who gets past the access check of each view. Ids that do not exist then give 404, and empty forms 422.
VIEWS = {
    **dict.fromkeys(["home", "sign_out", "send_chat", "receipt"], EVERYONE),
    "chat": EVERYONE,
    **dict.fromkeys(["me", "judge_own", "correct", "forget", "erase_me", "download_my_data"], OWNERS),
    "customers": any_("advisor", "risk", "admin"),
    **dict.fromkeys(["customer", "customer_memories", "customer_graph", "customer_recall"], READERS),
    "customer_runs": READERS - {"customer"},
    "start_run": {"customer", "application", "advisor"},
    **dict.fromkeys(["run", "handovers", "work_on_handover", "knowledge", "document"], STAFF | {"application"}),
    **dict.fromkeys(["alerts", "scan_now", "work_on_alert"], any_("risk")),
    **dict.fromkeys(["mail", "one_mail", "attachment", "acknowledge_mail", "enter_order", "correct_order"], OPERATORS),
    **dict.fromkeys(["confirm_order", "dismiss_order", "unblock", "analyst", "ask_analyst"], OPERATORS),
    **dict.fromkeys(["notifications", "draft_notification", "work_on_notification"], OPERATORS),
    **dict.fromkeys(["candidates", "judge", "keys", "assignments", "change_assignment", "audit", "erasures"], ADMINS),
    **dict.fromkeys(["add_knowledge", "remove_knowledge", "retry"], ADMINS),
    **dict.fromkeys(["revoke_key", "erase"], ADMINS | {"application"}),
    "health": ADMINS | OPERATORS | {"application"},
}
OPEN = {"static", "sign_in", "enter", "choose_language"}
FORM = {"input": "Hello", "agent": "advisor", "customer": "nobody", "customer_id": "nobody", "staff": "nobody"}
FORM |= {"mode": "delete", "collection": "faq", "title": "a", "content": "a", "recipient": "a@example.com"}
FORM |= {"subject": "a", "body": "a"}


class Browser:
    def __init__(self, app, session):
        self.http = app.test_client()
        self.entered = self.http.get(session.post("/console/links")["url"].replace("127.0.0.1", "localhost"))
        self.csrf = re.search(r'name="csrf" value="(\w+)"', self.http.get("/console/chat").text)[1]

    def post(self, path, **form):
        return self.http.post(path, data={"csrf": self.csrf, **form})


def rules(app):
    return {
        r.endpoint.removeprefix("console."): r for r in app.url_map.iter_rules() if r.endpoint.startswith("console.")
    }


def test_every_view_is_listed(app):
    assert rules(app).keys() == VIEWS.keys() | OPEN


def test_each_view_serves_exactly_the_callers_that_the_tables_allow(api, app, monkeypatch):
    monkeypatch.setattr("api.console.views.agents.WAIT_SECONDS", 0)
    world = World(api)
    browsers = {name: Browser(app, session) for name, session in world.callers.items()}
    served = {}
    for view in sorted(VIEWS, key=lambda view: view == "sign_out"):
        rule = rules(app)[view]
        path = re.sub(r"<any\((\w+)[^>]*>", r"\1", rule.rule).replace("<customer>", world.customer)
        path = re.sub(r"<[^>]*>", "987654321", path)
        statuses = {
            name: (browser.http.get(path) if "GET" in rule.methods else browser.post(path, **FORM)).status_code
            for name, browser in browsers.items()
        }
        assert max(statuses.values()) < 500, view
        served[view] = {name for name, status in statuses.items() if status != 403}
        assert app.test_client().open(path, method=min(rule.methods)).location == "/console/sign-in"
    ledger.drain()
    assert served == VIEWS


def test_a_link_works_once_and_its_cookie_is_closed_to_scripts(api, app):
    link = api.admin.post("/console/links")["url"].replace("127.0.0.1", "console.example.com")
    cookie = app.test_client().get(link).headers["Set-Cookie"]
    assert all(flag in cookie for flag in ("HttpOnly", "SameSite=Lax", "Secure"))
    assert app.test_client().get(link).status_code == 401
    assert re.search(r"=(\S+?);", cookie)[1] not in str(ledger.dump())


@pytest.mark.parametrize("ending", ["revoked", "expired", "signed out"])
def test_a_session_ends(api, app, customer, ending):
    browser = Browser(app, api.session("customer", customer))
    cookie = browser.http.get_cookie("keepbook_session", path="/console").value
    if ending == "signed out":
        browser.post("/console/sign-out")
    else:
        ledger.sql(
            "UPDATE api_keys SET revoked_at = NOW(6) WHERE subject = :customer"
            if ending == "revoked"
            else "UPDATE console_passes SET expires_at = NOW(6)",
            customer=customer,
        )
    browser.http.set_cookie("keepbook_session", cookie, path="/console")
    assert browser.http.get("/console/me").status_code == 401


def test_a_forged_form_changes_nothing(api, app, customer):
    api.say(customer, "我是保守型")
    browser = Browser(app, api.session("customer", customer))
    anothers = Browser(app, api.session("visitor", "v")).csrf
    cross_site = {"data": {"csrf": browser.csrf}, "headers": {"Sec-Fetch-Site": "cross-site"}}
    for forged in ({}, {"data": {"csrf": anothers}}, {"data": {"csrf": "é"}}, cross_site):
        assert browser.http.post("/console/me/erase", **forged).status_code == 403
    assert browser.http.post(f"/api/v1/customers/{customer}/erasure", json={"mode": "delete"}).status_code == 401
    assert len(api.memories(customer)) == 1


def test_pages_allow_no_script_and_no_frame(api):
    policy = httpx.get(f"{api.url}/console/sign-in", trust_env=False).headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert "frame-ancestors 'none'" in policy
    assert "script" not in policy
    assert "unsafe" not in policy


def test_an_admin_retries_a_dead_event(api, app, customer):
    accepted = api.send(customer, "我是保守型")
    ledger.sql(
        "UPDATE domain_event_outbox SET status = 'dead', error = 'KeyError' WHERE receipt = :receipt", **accepted
    )
    browser = Browser(app, api.admin)
    for path in re.findall(r'action="(/console/health/retry/[^"]+)"', browser.http.get("/console/health").text):
        browser.post(path)
    api.finish(accepted)


def test_every_phrase_has_its_chinese_and_no_chinese_is_left_over():
    sources = "".join(path.read_text("utf-8") for path in Path(language.__file__).with_name("templates").iterdir())
    phrases = {phrase for _, phrase in re.findall(r"""\b_\((["'])(.+?)\1\)""", sources)}
    assert phrases | {title for _, title, _ in navigation.PAGES} == language.chinese()["phrases"].keys()


@pytest.mark.parametrize(("choice", "words"), [("en", "changed since you opened it"), ("zh", "内容已有变动")])
def test_a_form_that_is_out_of_date_is_refused_in_a_readers_words(api, app, choice, words):
    operator = api.staff("operator")
    draft = operator.post("/notifications", {"recipient": "a@example.com", "subject": "a", "body": "a"})
    browser = Browser(app, operator)
    browser.http.get(f"/console/language/{choice}")
    reply = browser.post(f"/console/notifications/{draft['id']}/send", version=7)
    assert (reply.status_code, words in reply.text, "If-Match" in reply.text) == (412, True, False)


def test_a_page_of_memories_is_one_read_and_keeps_each_ones_history_apart(api, app, customer):
    api.say(customer, "我是保守型", "我喜欢黄金")
    api.say(customer, "我改成激进型了")
    page = Browser(app, api.staff("advisor", customer)).http.get(f"/console/customers/{customer}/memories").text
    assert [page.count(words) for words in ("我是保守型", "<details open>")] == [1, 1]
    reads = ledger.sql(
        "SELECT action FROM interaction_audit WHERE customer_ref = :c AND action LIKE 'mem%.read'", c=customer
    )
    assert reads == [("memories.read",)]


def test_an_advisor_is_not_shown_what_a_risk_officer_asked(api, app, customer):
    officer = api.staff("risk", customer)
    run = ask(api, "risk", "Is this laundering?", customer, officer)
    pages = f"/console/customers/{customer}/runs", f"/console/runs/{run['id']}", f"/console/chat?run={run['id']}"
    advisor, colleague = Browser(app, api.staff("advisor", customer)), Browser(app, officer)
    assert ["laundering" in colleague.http.get(page).text for page in pages[:2]] == [True, True]
    assert "laundering" not in advisor.http.get(pages[0]).text
    assert [advisor.http.get(page).status_code for page in pages] == [200, 403, 403]
    assert Browser(app, api.session("customer", customer)).http.get(pages[2]).status_code == 403


@pytest.mark.parametrize(
    ("choice", "path", "form", "alert"),
    [
        ("en", "assignments/assign", {"staff": "ann"}, "customer: Missing data for required field."),
        ("zh", "assignments/assign", {"staff": "ann"}, "客户编号：必须填写。"),
        ("zh", "erasures", {"customer": "a", "mode": "x"}, "方式：须为以下之一：delete, invalidate。"),
        ("zh", "knowledge", {**FORM, "title": "x" * 256}, "标题：长度须在 1 到 255 个字符之间。"),
        ("zh", "keys", {"kind": "staff", "subject": "a"}, "角色：员工密钥至少需要一个角色，其他密钥不能有角色。"),
        ("zh", "keys", {"kind": "visitor", "subject": "a", "expires_at": "2020-01-01T08:00"}, "有效期至：须晚于现在。"),
        ("zh", "notifications", {**FORM, "recipient": "a"}, "收件人：须为单个邮箱地址，如 name@example.com。"),
    ],
)
def test_a_refused_field_is_explained_in_the_readers_language(api, app, choice, path, form, alert):
    browser = Browser(app, api.session("staff", "both", "admin", "operator"))
    browser.http.get(f"/console/language/{choice}")
    reply = browser.post(f"/console/{path}", **form)
    assert (reply.status_code, re.search(r'role="alert">(.*?)<', reply.text)[1]) == (422, alert)
