"""Notifications, sent to real SMTP servers."""

import asyncio
import email
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from email import policy

import pytest

from domain.mail import gates, notifications, sending
from keepbook.demo.mail.servers import Certificates, SmtpServer, free_port
from storage import clock
from storage.ledger.engine import transactional
from tasks.celery import app as celery
from tests.mail.desk import at_version
from tests.support import ledger


class Server(SmtpServer):
    """`refuse` holds a reply by SMTP verb. `after_data` happens once a mail is kept, before the reply."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.refuse, self.after_data, self.got_one = {}, None, threading.Event()

    async def handle_MAIL(self, server, session, envelope, address, options):
        envelope.mail_from = address
        return self.refuse.get("MAIL", "250 OK")

    async def handle_RCPT(self, server, session, envelope, address, options):
        envelope.rcpt_tos.append(address)
        return self.refuse.get("RCPT", "250 OK")

    async def handle_DATA(self, server, session, envelope):
        reply = await super().handle_DATA(server, session, envelope)
        self.got_one.set()
        if self.after_data == "hang up":
            server.transport.abort()
        while self.after_data == "stall":
            await asyncio.sleep(0.05)
        return reply

    def messages(self):
        return [email.message_from_bytes(envelope.content, policy=policy.default) for envelope in self.received]


# aiosmtpd uses an attribute that it has itself deprecated.
pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data is deprecated")


@pytest.fixture
def smtp(api, certificates, set_mail):
    for table in ("notifications", "mail_sends"):
        ledger.sql(f"DELETE FROM {table}")
    with Server(certificates) as server:
        set_mail(mail_ca_file=certificates.authority, **{f"smtp_{name}": v for name, v in server.account.items()})
        yield server


@pytest.fixture
def fallback(smtp, certificates, set_mail):
    with Server(certificates, "tls") as server:
        set_mail(**{f"smtp_fallback_{name}": value for name, value in server.account.items()})
        yield server


def released(desk, **content):
    return desk.post(f"/notifications/{desk.draft(**content)['id']}/send", expect=202)


def state(desk, notification, *names):
    found = desk.get(f"/notifications/{notification['id']}")
    return tuple(found[name] for name in names or ("status", "error"))


def seconds_left(notification):
    return ledger.sql("SELECT TIMESTAMPDIFF(SECOND, NOW(6), due_at) FROM notifications WHERE id = :id", **notification)[
        0
    ][0]


def let_time_pass():
    ledger.sql("UPDATE notifications SET due_at = NOW(6) WHERE due_at IS NOT NULL")
    sending.send_due()


def audited(api, notification):
    entries = api.admin.get("/audit", limit=50)["items"]
    return [entry["action"] for entry in entries if entry["detail"].get("notification") == notification["id"]]


def test_a_draft_goes_out_once_and_only_when_released(desk, smtp):
    draft = desk.draft()
    sending.send_due()
    assert smtp.received == []
    desk.post(f"/notifications/{draft['id']}/send")
    let_time_pass()
    let_time_pass()
    (message,) = smtp.messages()
    assert (message["Subject"], message.get_content().strip()) == ("到期提醒", "您的产品即将到期。")
    assert (smtp.received[0].rcpt_tos, state(desk, draft)) == (["client@client.example"], ("sent", None))


def test_an_order_confirmation_goes_to_the_address_that_the_operator_gives(desk, smtp, customer):
    order = desk.order()
    desk.post(f"/notifications/{desk.confirm(order, customer, notify='known@client.example')['notification_id']}/send")
    sending.send_due()
    (message,) = smtp.messages()
    assert message["To"] == "known@client.example"
    assert "1,000,000.00" in message.get_content()
    assert f"****{order['fields']['account']['value'][-4:]}\n" in message.get_content().replace("\r", "")


def test_a_risk_alert_goes_to_the_risk_desk_and_names_no_customer(api, smtp, set_mail, customer):
    set_mail(risk_alert_recipient="risk@firm.example")
    api.send(customer, "Hello")
    transactional(notifications.risk_alert)(ledger.internal_id(customer), 17)
    sending.send_due()
    (message,) = smtp.messages()
    assert (message["To"], message["Subject"]) == ("risk@firm.example", "风险预警 Risk alert 17")
    assert customer not in message.get_content()


def test_every_edit_is_a_version_and_a_stale_one_is_refused(desk):
    path = f"/notifications/{desk.draft()['id']}"
    assert desk.call("PATCH", path, {"body": "第二版"}, headers=at_version(1))["version"] == 2
    desk.call("PATCH", path, {"body": "另一版"}, 412, headers=at_version(1))
    desk.post(f"{path}/send", expect=412)
    assert [version["body"] for version in desk.get(path)["versions"]] == ["您的产品即将到期。", "第二版"]
    assert desk.post(f"{path}/send", headers=at_version(2))["status"] == "scheduled"


def test_a_draft_expires_after_seven_days(desk, smtp):
    draft = desk.draft()
    assert seconds_left(draft) == pytest.approx(7 * 86400, abs=120)
    let_time_pass()
    assert desk.post(f"/notifications/{draft['id']}/send", expect=409)["code"] == "notification_expired"
    assert state(desk, draft) == ("expired", None)


def test_a_message_for_later_waits_and_can_be_cancelled(desk, smtp):
    later, cancelled = (released(desk, send_at=(clock.now() + timedelta(days=30)).isoformat()) for _ in range(2))
    sending.send_due()
    assert (smtp.received, seconds_left(later)) == ([], pytest.approx(30 * 86400, abs=120))
    desk.post(f"/notifications/{cancelled['id']}/cancel")
    let_time_pass()
    assert (len(smtp.received), state(desk, later)[0], state(desk, cancelled)[0]) == (1, "sent", "cancelled")


@pytest.mark.parametrize(
    "content",
    [
        {"subject": "Hi\r\nBcc: x@other.example"},
        {"subject": "Hi\u2028Bcc: x@other.example"},
        {"recipient": "a@client.example\n"},
        {"recipient": "a@client.example\r\nRCPT TO:<x@other.example>"},
        {"recipient": "a@client.example, x@other.example"},
        {"recipient": "=?utf-8?q?x=0ABcc?=@client.example"},
    ],
)
def test_a_line_break_or_a_second_address_is_refused(desk, content):
    assert desk.draft(422, **content)["errors"].keys() == content.keys()


def test_text_that_looks_like_mail_syntax_stays_text(desk, smtp):
    subject, body = "=?utf-8?q?Hi=0D=0ABcc:_x@other.example?=", "Bcc: x@other.example\n.\nMAIL FROM:<x@other.example>"
    released(desk, subject=subject, body=body)
    sending.send_due()
    (message,) = smtp.messages()
    assert (message["Subject"], message["Bcc"], message.get_content().splitlines()) == (subject, None, body.split("\n"))


def test_senders_at_once_keep_to_each_accounts_hourly_cap(desk, smtp, fallback, set_mail):
    set_mail(smtp_hourly_cap=3, smtp_fallback_hourly_cap=2)
    for _ in range(7):
        released(desk)
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda _: sending.send_due(), range(3)))
    assert (len(smtp.received), len(fallback.received)) == (3, 2)
    assert [waiting["tries"] for waiting in desk.get("/notifications", status="scheduled")["items"]] == [0, 0]
    ledger.sql("UPDATE mail_sends SET sent_at = sent_at - INTERVAL 1 HOUR")
    sending.send_due()
    assert len({message["Message-ID"] for message in smtp.messages() + fallback.messages()}) == 7
    assert len(smtp.received) == 5


@pytest.mark.parametrize("error", ["SMTP_UNAVAILABLE", "SMTP_LOGIN_REFUSED", "SMTP_SENDER_REFUSED"])
def test_the_fallback_account_steps_in_and_status_says_why(desk, smtp, fallback, set_mail, error):
    smtp.refuse["MAIL"] = "550 Over quota"
    set_mail(
        **{"SMTP_UNAVAILABLE": {"smtp_port": free_port()}, "SMTP_LOGIN_REFUSED": {"smtp_password": "x"}}.get(error, {})
    )
    notification = released(desk)
    sending.send_due()
    assert (state(desk, notification, "status", "account"), len(fallback.received)) == (("sent", "fallback"), 1)
    assert f"The primary sender account is down ({error})." in gates.report()["problems"]


def test_a_server_with_an_untrusted_certificate_gets_nothing(desk, smtp, fallback, set_mail, tmp_path):
    set_mail(mail_ca_file=Certificates(tmp_path).authority)
    notification = released(desk)
    sending.send_due()
    assert state(desk, notification) == ("scheduled", "SMTP_CERTIFICATE_UNTRUSTED")
    assert smtp.received == fallback.received == []


@pytest.mark.parametrize(("verb", "error"), [("RCPT", "SMTP_DEFERRED"), ("MAIL", "SMTP_SENDER_REFUSED")])
def test_retries_wait_5_minutes_30_minutes_and_2_hours(api, desk, smtp, verb, error):
    smtp.refuse[verb] = "451 Later"
    notification = released(desk)
    for wait in (300, 1800, 7200):
        let_time_pass()
        assert seconds_left(notification) == pytest.approx(wait, abs=120)
    let_time_pass()
    assert state(desk, notification) == ("failed", error)
    assert "notification.failed" in audited(api, notification)


def test_an_unknown_recipient_fails_at_once(desk, smtp):
    smtp.refuse["RCPT"] = "550 No such user"
    notification = released(desk)
    sending.send_due()
    assert state(desk, notification) == ("failed", "SMTP_RECIPIENT_REFUSED")


def test_a_mail_that_may_have_gone_out_is_not_tried_again(desk, smtp, fallback):
    smtp.after_data = "hang up"
    notification = released(desk)
    let_time_pass()
    let_time_pass()
    assert (state(desk, notification), len(smtp.received), fallback.received) == (("failed", "DELIVERY_UNKNOWN"), 1, [])


def test_one_whose_worker_is_killed_fails_after_900_seconds_and_is_sent_again_only_when_asked(
    api, desk, smtp, processes
):
    smtp.after_data = "stall"
    notification, worker = released(desk), processes.worker("mail")
    celery.send_task("keepbook.job", ["mail-send"], queue="mail")
    assert smtp.got_one.wait(200)
    processes.kill(worker)
    smtp.after_data = None
    sending.send_due()
    assert (state(desk, notification)[0], seconds_left(notification)) == ("sending", pytest.approx(900, abs=120))
    let_time_pass()
    let_time_pass()
    assert (state(desk, notification), len(smtp.received)) == (("failed", "STUCK_SENDING"), 1)
    assert "notification.failed" in audited(api, notification)
    desk.post(f"/notifications/{notification['id']}/send")
    sending.send_due()
    assert (state(desk, notification), len(smtp.received)) == (("sent", None), 2)
