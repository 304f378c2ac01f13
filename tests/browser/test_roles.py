"""Each role's main task, in Chromium, on the stack that `keepbook demo` leaves."""

import json
import re
from email.message import EmailMessage

import pytest
from playwright.sync_api import expect

from tests.support.api import C, unique

MARKUP = '<img src=x onerror="alert(1)"><b>bold</b>'

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def demo_links(stack):
    return dict(re.findall(r"(\w+) +(http\S+/console/enter\S+)", stack.run("demo").stdout))


def link(session):
    return session.post("/console/links")["url"]


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()


def press(place, name):
    place.get_by_role("button", name=name, exact=True).first.click()


def card(page, text):
    return page.get_by_role("article").filter(has_text=text).first


def test_chat_candidate_confirm_approve_profile_forget(live, visit):
    customer = unique()
    own = visit(link(live.session("customer", customer, issuer=live)))
    follow(own, "Support chat")
    own.get_by_label("Your message").fill("我是保守型")
    own.keyboard.press("Enter")
    expect(own.locator(".bubble.assistant")).to_have_count(1)
    follow(own, "My memories")
    press(card(own, "我是保守型"), "Confirm")

    admin = visit(link(live.admin))
    press(card(admin, customer), "Approve")
    expect(admin.get_by_role("status")).to_have_text("Approved.")

    advisor = visit(link(live.staff("advisor", customer)))
    follow(advisor, customer)
    expect(advisor.get_by_role("definition")).to_have_text("low")

    own.reload()
    with own.expect_download() as download:
        follow(own, "Download my data")
    assert "我是保守型" in json.dumps(json.loads(download.value.path().read_bytes()), ensure_ascii=False)
    card(own, "我是保守型").get_by_text("Forget", exact=True).click()
    press(own, "Yes, do it")
    expect(own.get_by_text("Nothing is remembered about you.")).to_be_visible()
    advisor.reload()
    expect(advisor.get_by_text("The profile is empty.")).to_be_visible()


def test_a_customer_corrects_a_memory_by_keyboard_in_chinese(live, visit):
    customer = unique()
    live.say(customer, "我是保守型")
    page = visit(link(live.session("customer", customer, issuer=live)), locale="zh-CN")
    page.get_by_text("更正", exact=True).focus()
    for key in ("Enter", "Tab", "End", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(card(page, "待批准")).to_contain_text("高")
    assert (live.values(customer), live.values(customer, status="verified")) == (
        {"preference:risk_level": "low"},
        {"preference:risk_level": "high"},
    )


def test_an_advisor_reads_the_timeline_evidence_graph_recall_and_steps(demo_links, visit):
    page = visit(demo_links["advisor"])
    page.locator(".tiles a").last.click()
    expect(page.locator(".timeline del").first).to_have_text("high")
    follow(page, "Memories")
    expect(card(page, "conservative")).to_contain_text("aggressive")
    follow(page, "Graph")
    expect(page.get_by_role("img", name="Graph")).to_contain_text("DEMO01")
    follow(page, "Recall")
    page.get_by_label("Your question").fill("What are they saving for?")
    press(page, "Recall")
    expect(page.locator(".hit").first).to_contain_text(re.compile("down payment.*keywords", re.S))
    expect(page.locator("pre")).to_contain_text("constraint:max_loss")
    follow(page, "Agent runs")
    follow(page, "What suits this customer?")
    expect(page.locator(".timeline li").first).to_be_visible()
    follow(page, "Handovers")
    press(page, "Take it")
    expect(card(page, "staff:demo-advisor")).to_contain_text("claimed")


def test_a_risk_officer_works_off_an_alert(demo_links, visit):
    page = visit(demo_links["risk"])
    follow(page, "Alerts")
    alert = card(page, "不碰股票")
    alert.get_by_label("Note").fill("Called the customer")
    press(alert, "Acknowledge")
    follow(page, "acknowledged")
    press(card(page, "Called the customer"), "Close")
    follow(page, "closed")
    expect(card(page, "Called the customer")).to_be_visible()


def test_an_operator_confirms_an_order_beside_its_source(demo_links, live, visit):
    customer, page = unique(), visit(demo_links["operator"])
    page.get_by_role("link", name=re.compile("subscription #")).first.click()
    expect(page.locator("pre").first).to_contain_text("壹佰万元整")
    page.get_by_label("Customer id").fill(customer)
    page.get_by_label("Draft a confirmation to").fill(f"{customer}@example.com")
    press(page, "Confirm")
    expect(page.get_by_role("status")).to_contain_text("trade is recorded")
    assert [holding["product"] for holding in live.get(f"{C(customer)}/holdings")["items"]] == ["DEMO01"]
    follow(page, "Notifications")
    expect(card(page, f"{customer}@example.com")).to_contain_text("draft")


def test_an_admin_issues_assigns_adds_knowledge_erases_and_follows_a_receipt(demo_links, live, visit):
    customer, staff, page = unique(), unique(), visit(demo_links["admin"])
    live.say(customer, "我是保守型")
    follow(page, "Keys")
    page.get_by_label("Whose").fill(staff)
    page.get_by_label("advisor").check()
    press(page, "Issue a key")
    key = page.locator("#issued").inner_text()
    follow(page, "Assignments")
    page.get_by_label("Staff id", exact=True).fill(staff)
    page.get_by_label("Customer id").fill(customer)
    press(page, "Assign")

    advisor = visit(f"{live.url}/console")
    advisor.get_by_label("Your key or token").fill(key)
    advisor.keyboard.press("Enter")
    expect(advisor.get_by_role("link", name=customer)).to_be_visible()

    follow(page, "Knowledge")
    page.get_by_text("Add a document").click()
    page.get_by_label("Or a text").set_input_files({"name": "fees.md", "mimeType": "text/plain", "buffer": b"No fees."})
    press(page, "Save")
    follow(page, "See the receipt")
    expect(page.locator(".timeline")).to_contain_text("knowledge.vector_sync_requested")
    follow(page, "Erasures")
    page.get_by_text("Erase a customer").click()
    page.get_by_label("Customer id").fill(customer)
    press(page, "Yes, do it")
    expect(page.get_by_role("row").filter(has_text=customer)).to_be_visible()
    assert live.memories(customer) == []
    follow(page, "Audit trail")
    expect(page.get_by_role("row").filter(has_text="customer.erased").first).to_contain_text(customer)
    follow(page, "Health")
    expect(page.get_by_role("row")).to_have_count(6)


def test_markup_in_a_message_an_answer_and_a_file_name_shows_as_text(live, visit):
    article = {"collection": "faq", "title": "Zebra crossing", "content": f"The zebra crossing is {MARKUP}"}
    live.finish(live.admin.post("/knowledge", article), live.admin)
    chat = visit(link(live.session("customer", MARKUP)))
    follow(chat, "Support chat")
    chat.get_by_label("Your message").fill(f"Zebra crossing? {MARKUP}")
    press(chat, "Send")
    expect(chat.locator(".bubble")).to_contain_text([MARKUP, MARKUP])

    mail, operator = EmailMessage(), live.staff("operator")
    mail["From"], mail["Subject"] = "a@example.com", MARKUP
    mail.add_attachment(MARKUP, filename="<img src=x onerror=alert(1)>.txt")
    live.finish(operator.post("/mail", content=bytes(mail)), operator)
    inbox = visit(link(operator))
    follow(inbox, MARKUP)
    expect(inbox.get_by_role("heading", level=3).first).to_contain_text("<img src=x")
    for page in (chat, inbox):
        expect(page.locator("main img, main pre b, .bubble b")).to_have_count(0)


def test_no_page_is_wider_than_a_phone(live, demo_links, visit):
    everything = live.session("staff", "demo-admin", "admin", "advisor", "risk", "operator")
    page = visit(link(everything), viewport={"width": 360, "height": 700})
    addresses = page.locator("header nav a").evaluate_all("links => links.map(link => link.href)")
    assert len(addresses) == 13
    for address in addresses:
        assert page.goto(address).ok
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, address


def test_the_demo_leaves_none_of_its_products_on_offer(demo_links, live):
    samples = [product for product in live.get("/products", limit=1000)["items"] if product["code"].startswith("DEMO")]
    assert [product["withdrawn"] for product in samples] == [True] * 5
