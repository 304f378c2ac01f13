import ssl
import threading
from ipaddress import ip_address, ip_network

import pytest
import trustme
from standardwebhooks import Webhook, WebhookVerificationError
from werkzeug.serving import make_server

from domain.webhooks.announcing import announce
from storage import outbound
from storage.ledger.engine import transactional
from tests.support import ledger
from tests.support.servers import Quiet


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.0.9", "100.64.0.1", "0.0.0.0", "224.0.0.1"),
        *("::1", "::", "fe80::1", "fd00::1", "fec0::1", "ff02::1"),
        *("::ffff:10.0.0.1", "::10.0.0.1", "64:ff9b::10.0.0.1", "2002:a00:1::"),
    ],
)
def test_an_address_that_is_not_public_is_refused(address):
    assert not outbound.is_allowed(ip_address(address), [])


@pytest.mark.parametrize("address", ["93.184.216.34", "2606:2800:220:1::1", "::ffff:93.184.216.34"])
def test_a_public_address_is_allowed(address):
    assert outbound.is_allowed(ip_address(address), [])


def test_a_listed_network_allows_its_own_addresses_only():
    networks = [ip_network("10.1.0.0/16")]
    assert outbound.is_allowed(ip_address("10.1.2.3"), networks)
    assert not outbound.is_allowed(ip_address("10.2.0.1"), networks)


def deliveries():
    return ledger.sql(
        "SELECT status, tries, error FROM domain_event_outbox"
        " WHERE event_type = 'webhook.delivery_requested' AND status <> 'done'"
    )


def raise_alert():
    transactional(announce)("alert.raised", None, alert=7)


def test_a_delivery_is_signed_and_holds_ids_only(api, receiver, customer):
    secret = api.admin.post("/webhooks", {"url": f"{receiver.url}/hook", "topics": ["profile.changed"]})["secret"]
    api.say(customer, "I prefer low risk investments.")
    raise_alert()
    api.work()
    [(path, headers, body)] = receiver.requests
    message = Webhook(secret).verify(body, headers)
    assert (path, message["type"], message["data"]["customer_id"]) == ("/hook", "profile.changed", customer)
    assert b"low" not in body
    with pytest.raises(WebhookVerificationError):
        Webhook(secret).verify(body + b" ", headers)
    assert secret not in str(api.admin.get("/webhooks")) + str(api.admin.get("/audit"))


def test_a_receiver_that_is_down_keeps_no_receipt_pending_and_gets_the_same_message_later(api, receiver, customer):
    api.admin.post("/webhooks", {"url": receiver.url, "topics": ["profile.changed"]})
    receiver.status = 503
    api.say(customer, "I prefer low risk investments.")
    assert deliveries() == [("pending", 0, "WEBHOOK_HTTP_503")]
    receiver.status = 200
    ledger.skip_waits()
    api.work()
    assert deliveries() == []
    first, second = (headers["Webhook-Id"] for _, headers, _ in receiver.requests)
    assert first == second


def test_after_a_day_an_outage_spends_tries(api, receiver):
    api.admin.post("/webhooks", {"url": receiver.url})
    receiver.status = 503
    raise_alert()
    ledger.sql(
        "UPDATE domain_event_outbox SET payload = JSON_SET(payload, '$.message.timestamp', :old)"
        " WHERE event_type = 'webhook.delivery_requested'",
        old="2020-01-01T00:00:00+00:00",
    )
    api.work()
    assert deliveries() == [("pending", 1, "WEBHOOK_HTTP_503")]


def test_a_redirect_is_not_followed(api, receiver):
    api.admin.post("/webhooks", {"url": f"{receiver.url}/hook"})
    receiver.status, receiver.headers = 307, {"Location": f"{receiver.url}/elsewhere"}
    raise_alert()
    api.work()
    assert [path for path, _, _ in receiver.requests] == ["/hook"]
    assert deliveries() == [("pending", 1, "WEBHOOK_HTTP_307")]


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]"])
def test_a_private_address_cannot_be_set_unless_it_is_allowed(api, receiver, integrate, host):
    integrate(webhook_allowed_networks="")
    refusal = api.admin.post("/webhooks", {"url": receiver.url.replace("127.0.0.1", host)}, expect=422)
    assert "KEEPBOOK_WEBHOOK_ALLOWED_NETWORKS" in refusal["errors"]["url"]


def test_what_is_not_a_plain_http_url_is_refused(api, receiver):
    for url in (receiver.url.replace("http", "ftp"), receiver.url.replace("//", "//me:pw@"), "hook", "http://[x"):
        assert "url" in api.admin.post("/webhooks", {"url": url}, expect=422)["errors"]


def test_the_address_behind_a_name_is_checked_at_each_delivery(api, receiver, integrate):
    api.admin.post("/webhooks", {"url": receiver.url.replace("127.0.0.1", "localhost")})
    integrate(webhook_allowed_networks="")
    raise_alert()
    api.work()
    assert (receiver.requests, deliveries()) == ([], [("pending", 1, "WEBHOOK_ADDRESS_REFUSED")])


def test_tls_is_checked_against_the_name_although_the_address_is_pinned(api, receiver, monkeypatch):
    authority, served, trusted = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), ssl.create_default_context()
    authority.issue_cert("localhost").configure_cert(served)
    authority.configure_trust(trusted)
    monkeypatch.setattr(outbound, "_tls", lambda: trusted)
    server = make_server("127.0.0.1", 0, receiver, request_handler=Quiet, ssl_context=served)
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    try:
        for host in ("localhost", "127.0.0.1"):
            api.admin.post("/webhooks", {"url": f"https://{host}:{server.port}/"})
        raise_alert()
        api.work()
    finally:
        server.shutdown()
        server.server_close()
    assert [headers["Host"] for _, headers, _ in receiver.requests] == [f"localhost:{server.port}"]
    assert deliveries() == [("pending", 0, "WEBHOOK_UNREACHABLE")]


def test_nothing_is_sent_to_a_removed_webhook_and_nothing_is_queued_without_one(api, receiver):
    webhook = api.admin.post("/webhooks", {"url": receiver.url})
    raise_alert()
    api.admin.delete(f"/webhooks/{webhook['id']}")
    api.work()
    raise_alert()
    assert (receiver.requests, deliveries()) == ([], [])
