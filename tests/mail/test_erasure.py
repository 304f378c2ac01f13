import pytest

from domain.forgetting import portability
from storage import clock
from tests.mail import letters
from tests.mail.letters import letter, order_text, values
from tests.support import ledger
from tests.support.api import C, unique


def erase(api, customer, mode="delete"):
    api.finish(api.post(f"{C(customer)}/erasure", {"mode": mode}))


@pytest.mark.parametrize("mode", ["delete", "invalidate"])
def test_erasure_takes_the_mail_and_keeps_the_trade(api, desk, customer, mode):
    raw = letter(order_text(), note_txt=b"note")
    mail = desk.read(raw)
    confirmed = desk.confirm(mail["orders"][0], customer, notify="client@client.example")
    erase(api, customer, mode)
    for path in (f"/mail/{mail['id']}", f"/orders/{confirmed['id']}", f"/notifications/{confirmed['notification_id']}"):
        desk.get(path, expect=404)
    assert ledger.count("trades", customer) == 1
    assert desk.hand_in(raw, expect=409)["code"] == "mail_removed"


def shared_mail(desk, *accounts):
    rows = "".join(f"申购,000001,{account},{100 + n},2026-03-05\n" for n, account in enumerate(accounts))
    return desk.read(letter(orders_csv=f"业务类型,基金代码,基金账号,金额,申请日期\n{rows}".encode()))


@pytest.mark.parametrize("shared", [False, True])
def test_an_export_holds_a_mail_only_if_it_is_the_customers_alone_and_can_be_imported(api, desk, customer, shared):
    mine, other = letters.account(), letters.account()
    desk.confirm(shared_mail(desk, mine, *[other] * shared)["orders"][0], customer)
    tables = api.get(f"{C(customer)}/export")["tables"]
    assert (mine in str(tables), other in str(tables), "mail_attachments" in tables) == (True, False, not shared)
    portability.restore(copy := unique(), clock.now(), tables, {})
    assert ledger.count("mail_orders", copy) == 1


def test_erasure_takes_a_shared_mail_and_leaves_the_orders_of_others(api, desk, customer):
    mine, other, third = (letters.account() for _ in range(3))
    orders = shared_mail(desk, mine, mine, other, third)["orders"]
    desk.confirm(orders[0], customer)
    desk.confirm(orders[2], unique())
    erase(api, customer)
    assert mine not in str(ledger.dump())
    left = [desk.get(f"/orders/{order['id']}") for order in orders[2:]]
    assert [(values(o)["account"], o["status"], o["mail_id"]) for o in left] == [
        (other, "confirmed", None),
        (third, "pending", None),
    ]
    desk.confirm(left[1], unique())
