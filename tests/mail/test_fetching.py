"""Fetching from a real IMAP server: no mail is lost, and none is stored twice."""

import json
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from domain.mail import fetching, gates
from keepbook.demo.mail.servers import Certificates, imap_server
from storage.mailbox import limits
from tasks.celery import app as celery
from tests.mail.letters import letter, order_text
from tests.mail.wire import Wire
from tests.support import ledger
from tests.support.api import C, unique
from tests.support.waiting import eventually


class Mailbox:
    """A folder of this test's own."""

    def __init__(self, server, desk):
        self.server, self.desk, self.folder = server, desk, unique("orders")

    def mark(self, name):
        return f"{self.folder}/{name}/".encode()

    def deliver(self, *names):
        mails = [letter(order_text(), self.mark(name).decode()) for name in names]
        self.server.deliver(self.folder, *mails)
        return mails

    def stored(self):
        rows = ledger.sql("SELECT subject FROM mails WHERE subject LIKE :like ORDER BY id", like=f"{self.folder}/%")
        return [subject.split("/")[1] for (subject,) in rows]

    def status(self):
        return gates.report()

    def cursor(self, *names):
        (cursor,) = self.status()["cursors"]
        return tuple(cursor[name] for name in names)

    def audited(self, action):
        entries = self.desk.api.admin.get("/audit", limit=100)["items"]
        return [e["detail"] for e in entries if (e["action"], e["actor"]) == (action, f"staff:{self.desk.name}")]


@pytest.fixture(scope="module")
def server(certificates):
    with imap_server(certificates) as server:
        yield server


@pytest.fixture
def mailbox(server, desk, set_mail):
    box = Mailbox(server, desk)
    set_mail(mail_enabled=True, imap_enabled=True, imap_folders=box.folder, mail_operator=desk.name, **server.settings)
    return box


@pytest.fixture
def wire(server, mailbox, set_mail):
    with Wire(server) as wire:
        set_mail(**wire.settings)
        yield wire


def test_each_mail_is_fetched_once_and_read_and_the_server_is_left_as_it_was(mailbox, desk):
    mailbox.deliver("a", "b")
    fetching.fetch_all()
    fetching.fetch_all()
    mailbox.deliver("c")
    fetching.fetch_all()
    assert (mailbox.stored(), ledger.drain()) == (["a", "b", "c"], [])
    assert [len(desk.get(f"/mail/{entry['mail']}")["orders"]) for entry in mailbox.audited("mail.fetched")] == [1] * 3
    with mailbox.server.client() as client:
        assert client.folder_status(mailbox.folder, ["UNSEEN"]) == {b"UNSEEN": 3}


@pytest.mark.parametrize(
    ("gate", "change"),
    [
        ("feature", {"mail_enabled": False}),
        ("imap", {"imap_enabled": False}),
        ("imap", {"imap_password": ""}),
        ("identity", {"mail_operator": ""}),
        ("identity", {"mail_operator": "nobody"}),
        ("identity", {"mail_operator": "admin"}),
    ],
)
def test_a_shut_gate_stops_fetching_and_is_named(mailbox, set_mail, gate, change):
    mailbox.deliver("a")
    set_mail(**change)
    fetching.fetch_all()
    assert (mailbox.stored(), mailbox.status()["shut_gate"]) == ([], gate)


def test_revoking_the_operators_key_shuts_the_gate(api, mailbox, desk):
    mailbox.deliver("a")
    (key,) = (key for key in api.admin.get("/keys", limit=5)["items"] if key["subject"] == desk.name)
    api.admin.delete(f"/keys/{key['id']}")
    fetching.fetch_all()
    assert mailbox.stored() == []
    assert any("gate `identity` is shut" in problem for problem in api.get("/status")["problems"])


def ask_workers_to_fetch():
    celery.send_task("keepbook.job", ["mail-fetch"], queue="mail")


def test_a_worker_without_ocr_fetches_nothing_and_status_says_why(mailbox, processes, tmp_path):
    mailbox.deliver("a")
    (tmp_path / "rapidocr.py").write_text("raise ImportError")
    ledger.sql("DELETE FROM mail_checks")
    processes.worker("mail", PYTHONPATH=str(tmp_path))
    ask_workers_to_fetch()
    eventually(lambda: "ocr_unavailable" in mailbox.status()["summary"])
    assert (mailbox.stored(), mailbox.status()["shut_gate"]) == ([], "recognisers")


@pytest.mark.parametrize("security", ["starttls", "tls"])
def test_a_server_with_an_untrusted_certificate_is_refused(mailbox, wire, set_mail, tmp_path, security):
    mailbox.deliver("a")
    place = wire.settings if security == "tls" else mailbox.server.settings
    set_mail(**place | {"mail_ca_file": Certificates(tmp_path).authority})
    fetching.fetch_all()
    assert (mailbox.stored(), mailbox.cursor("error")) == ([], ("IMAP_CERTIFICATE_UNTRUSTED",))


def test_a_refused_login_is_reported_and_counts_against_no_mail(mailbox, set_mail):
    mailbox.deliver("a")
    set_mail(imap_password="wrong")
    for _ in range(3):
        fetching.fetch_all()
    assert mailbox.cursor("status", "tries", "error") == ("ok", 0, "IMAP_LOGIN_REFUSED")


def test_a_changed_uidvalidity_stores_nothing_twice_and_brings_no_erased_mail_back(api, mailbox, desk, customer):
    first, second = mailbox.deliver("a", "erased")
    fetching.fetch_all()
    ledger.drain()
    desk.confirm(desk.get(f"/mail/{mailbox.audited('mail.fetched')[0]['mail']}")["orders"][0], customer)
    api.finish(api.post(f"{C(customer)}/erasure", {"mode": "delete"}))
    with mailbox.server.client() as client:
        client.delete_folder(mailbox.folder)
    mailbox.deliver("new")  # It takes a UID that the cursor has passed.
    mailbox.server.deliver(mailbox.folder, second, b"Received: again\r\n" + first, first)
    fetching.fetch_all()
    assert mailbox.stored() == ["a", "new"]
    assert len(mailbox.audited("offsite.mail_cursor_reset")) == 1


@pytest.mark.parametrize("problem", ["mail_too_large", "too_many_attachments"])
def test_a_mail_past_a_limit_is_listed_as_refused_and_holds_up_no_other(mailbox, desk, monkeypatch, problem):
    monkeypatch.setattr(limits, "MAIL_BYTES", 20_000)
    files = {"a_dat": bytes(20_000)} if problem == "mail_too_large" else {f"{n}_txt": b"x" for n in range(21)}
    mailbox.server.deliver(mailbox.folder, letter(subject=mailbox.mark("big").decode(), **files))
    mailbox.deliver("b")
    fetching.fetch_all()
    assert mailbox.stored() == ["big", "b"]
    assert desk.get("/mail", status="refused")["items"][0]["problem"] == problem


def test_a_connection_dropped_mid_fetch_loses_nothing(mailbox, wire):
    mailbox.deliver("a", "b", "c")
    wire.drop_at = mailbox.mark("b")
    fetching.fetch_all()
    assert (mailbox.stored(), mailbox.cursor("tries", "error")) == (["a"], (1, "IMAP_UNAVAILABLE"))
    wire.drop_at = None
    fetching.fetch_all()
    assert (mailbox.stored(), mailbox.cursor("tries", "error")) == (["a", "b", "c"], (0, None))


@pytest.mark.parametrize(("verb", "stored"), [("retry", ["a", "b", "c"]), ("skip", ["a", "c"])])
def test_three_failures_block_the_cursor_until_an_operator_acts(mailbox, wire, stores, verb, stored):
    mailbox.deliver("a", "b", "c")
    wire.drop_at = mailbox.mark("b")
    for status in ("ok", "ok", "blocked"):
        fetching.fetch_all()
        assert mailbox.cursor("status") == (status,)
    wire.drop_at = None
    fetching.fetch_all()
    id, uid = mailbox.cursor("id", "trying_uid")
    assert mailbox.stored() == ["a"]
    assert mailbox.audited("offsite.mail_cursor_blocked") == [{"cursor": id, "uid": uid, "error": "IMAP_UNAVAILABLE"}]
    stores.run("mail", verb, id)
    fetching.fetch_all()
    assert mailbox.stored() == stored
    assert mailbox.desk.post(f"/mailboxes/{id}/{verb}", expect=409)["code"] == "not_blocked"


def test_the_command_line_names_the_shut_gate(stores):
    assert json.loads(stores.run("status", "--json").stdout)["mail"]["shut_gate"] == "feature"


def lease_ends_at(mailbox):
    (id,) = mailbox.cursor("id")
    return ledger.sql("SELECT leased_until FROM locks WHERE name = :name", name=f"mailbox:{id}")[0][0]


def test_a_slow_fetch_keeps_its_lease_and_a_second_one_stays_out(mailbox, wire, set_mail):
    set_mail(lease_seconds=6)
    mailbox.deliver("a", "b", "c")
    wire.stall_at = mailbox.mark("b")
    with ThreadPoolExecutor(1) as pool:
        slow = pool.submit(fetching.fetch_all)
        assert wire.stalled.wait(90)
        first = lease_ends_at(mailbox)
        eventually(lambda: lease_ends_at(mailbox) > first)
        fetching.fetch_all()
        during = mailbox.stored()
        wire.resume.set()
        slow.result()
    assert (during, mailbox.stored()) == (["a"], ["a", "b", "c"])


def test_a_fetch_that_has_lost_its_lease_writes_nothing(mailbox, wire):
    mailbox.deliver("a", "b", "c")
    wire.stall_at = mailbox.mark("b")
    with ThreadPoolExecutor(1) as pool:
        slow = pool.submit(fetching.fetch_all)
        assert wire.stalled.wait(90)
        ledger.sql("UPDATE locks SET lease = 'another' WHERE name LIKE 'mailbox:%'")
        wire.resume.set()
        slow.result()
    assert mailbox.stored() == ["a"]


def test_two_workers_take_over_from_a_killed_one_and_store_each_mail_once(mailbox, wire, processes, desk):
    names = [str(number) for number in range(12)]
    mailbox.deliver(*names)
    wire.stall_at = mailbox.mark("4")
    doomed = processes.worker("mail")
    ask_workers_to_fetch()
    assert wire.stalled.wait(200)
    processes.send(doomed, signal.SIGKILL)
    assert mailbox.stored() == names[:4]
    processes.relay()
    processes.worker("mail")
    processes.worker("mail")
    eventually(lambda: len(celery.control.ping(timeout=1)) == 2)

    def all_are_fetched():
        ask_workers_to_fetch()
        ask_workers_to_fetch()
        time.sleep(0.5)
        return len(mailbox.stored()) >= len(names)

    eventually(all_are_fetched)
    eventually(
        lambda: not ledger.sql(f"SELECT 1 FROM mails WHERE status = 'received' AND subject LIKE '{mailbox.folder}%'")
    )
    assert mailbox.stored() == names
    assert [len(desk.get(f"/mail/{entry['mail']}")["orders"]) for entry in mailbox.audited("mail.fetched")] == [1] * 12
    assert mailbox.folder not in processes.logs()
