"""From a read order to a trade."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.mail import letters
from tests.mail.desk import at_version
from tests.mail.letters import flags, letter, order_text, values
from tests.support import ledger
from tests.support.api import C, unique


def holdings(api, customer):
    return {held["product"]: float(held["amount"]) for held in api.get(f"{C(customer)}/holdings")["items"]}


def test_only_a_confirmation_makes_the_trade(api, desk, customer):
    order = desk.order(order_text() + f"客户：{customer}")
    assert (order["flags"], holdings(api, customer)) == ([], {})
    api.finish(desk.confirm(order, customer), desk)
    assert holdings(api, customer) == {"000001": 1_000_000}
    confirmed = desk.get(f"/orders/{order['id']}")
    assert (confirmed["status"], confirmed["customer_id"]) == ("confirmed", customer)
    assert confirmed["decided_by"] == f"staff:{desk.name}"
    assert "order.confirmed" in [entry["action"] for entry in api.admin.get("/audit", limit=5)["items"]]


def test_operators_who_confirm_at_once_make_one_trade(api, desk):
    order, customers = desk.order(), [unique() for _ in range(4)]

    def confirm(customer):
        return desk.request("POST", f"/orders/{order['id']}/confirm", {"customer_id": customer}).status_code

    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(confirm, customers)) == [202, 409, 409, 409]
    assert sum(len(holdings(api, customer)) for customer in customers) == 1


def test_a_flagged_order_waits_for_a_correction(desk, customer):
    order = desk.order(order_text().replace("2026年3月5日", "05/03/2026").replace("：000001", "：1"))
    assert desk.confirm(order, customer, 422)["errors"].keys() == {"date"}
    dated = desk.correct(order, date="2026-03-05")
    assert flags(dated, but=()) == {("product", "leading_zeros"), ("product", "unknown_product")}
    assert desk.confirm(dated, customer, 409)["code"] == "order_flagged"
    corrected = desk.correct(dated, product="000001")
    assert corrected["fields"]["product"] == {
        "value": "000001",
        "quote": "基金代码：1",
        "attachment": None,
        "corrected_by": f"staff:{desk.name}",
    }
    assert desk.confirm(corrected, customer)["accepted_flags"] == []


def test_nobody_confirms_or_corrects_a_version_that_they_have_not_seen(desk, customer):
    order = desk.order()
    desk.correct(order, amount="5")
    desk.correct(order, 412, amount="6")
    desk.confirm(order, customer, 412)
    desk.post(f"/orders/{order['id']}/confirm", {"customer_id": customer}, expect=412)


@pytest.mark.parametrize(
    "change", [{"amount": -1}, {"amount": "1.234"}, {"amount": "1e99"}, {"date": "5/3"}, {"kind": "x"}]
)
def test_a_bad_correction_names_its_field(desk, change):
    assert desk.correct(desk.order(), 422, **change)["errors"].keys() == change.keys()


def test_a_redemption_in_shares_needs_its_amount(api, desk, customer):
    desk.confirm(desk.order(), customer)
    order = desk.order(order_text().replace("申购金额：100万元", "赎回份额：20万份").replace("申购", "赎回"))
    assert (values(order)["shares"], order["flags"]) == ("200000.00", [])
    assert desk.confirm(order, customer, 422)["errors"].keys() == {"amount"}
    desk.confirm(desk.correct(order, amount="250000"), customer)
    assert holdings(api, customer) == {"000001": 750_000}


def test_the_same_order_in_another_mail_is_confirmed_twice_only_on_purpose(desk, customer):
    text = order_text()
    first, second = desk.order(text), desk.order(text)
    assert flags(second, but=()) == {(None, "possible_duplicate")}
    desk.confirm(second, customer)
    assert "possible_duplicate" in desk.confirm(first, customer, 409)["detail"]
    assert desk.confirm(first, customer, accept_flags=True)["accepted_flags"] == ["possible_duplicate"]


def test_an_order_that_was_not_recognised_can_be_entered(api, desk, customer):
    mail = desk.read(letter("见传真"))
    assert (mail["status"], mail["problem"]) == ("attention", "no_order")
    order = desk.post(f"/mail/{mail['id']}/orders", letters.ORDER | {"account": letters.account()}, expect=201)
    desk.confirm(order, customer)
    desk.post(f"/mail/{mail['id']}/acknowledge")
    assert mail["id"] not in [item["id"] for item in desk.get("/mail", status="attention")["items"]]
    assert holdings(api, customer) == {"000001": 1_000_000}


def test_a_file_with_secrets_is_kept_only_while_an_order_waits_for_it(desk):
    book = letters.workbook(letters.FORM)
    mail = desk.read(letter(form_xlsx=book))
    path, (order,) = f"/mail/{mail['id']}/attachments/1", mail["orders"]
    assert desk.request("GET", path).content == book
    assert desk.post(f"/orders/{order['id']}/dismiss", headers=at_version(1))["status"] == "dismissed"
    assert desk.get(path, expect=409)["code"] == "file_dropped"
    assert "壹佰万元整" in desk.get(f"/mail/{mail['id']}")["attachments"][0]["text"]


def test_an_attachment_is_only_ever_a_download(desk):
    mail = letters.message()
    mail.add_attachment(b"<svg onload=alert(1)>", "image", "svg+xml", filename='订单";x=.svg')
    headers = desk.request("GET", f"/mail/{desk.read(mail.as_bytes())['id']}/attachments/1").headers
    assert (headers["Content-Type"], headers["X-Content-Type-Options"]) == ("application/octet-stream", "nosniff")
    assert headers["Content-Disposition"].startswith("attachment;")
    assert headers["Content-Disposition"].endswith("''%E8%AE%A2%E5%8D%95__x_.svg")
    assert headers["Content-Security-Policy"].startswith("sandbox")


def test_a_mail_can_be_deleted_until_it_is_evidence_for_a_trade(desk, customer):
    word = unique()
    desk.delete(f"/mail/{desk.order(order_text() + word)['mail_id']}")
    assert word not in str(ledger.dump())
    desk.confirm(order := desk.order(), customer)
    assert desk.delete(f"/mail/{order['mail_id']}", expect=409)["code"] == "mail_is_evidence"
