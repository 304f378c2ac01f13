"""A scanned order's path, through the local stack's own API and mail queue.

Only the fetch and the send run in this process, since the stack's settings know nothing of the demo's servers.
"""

import email
import logging
import os
import secrets
import tempfile
from datetime import date
from email import policy
from email.message import EmailMessage
from pathlib import Path
from typing import Any

import click

from domain.delivery.waiting import wait_for
from domain.mail import fetching, gates, sending
from domain.mail.reading.labels import FIELDS
from keepbook import output
from keepbook.demo.mail.servers import Certificates, ImapServer, SmtpServer, imap_server
from keepbook.demo.stage import Stage
from keepbook.stack import lifecycle
from keepbook.stack.home import Home
from storage.settings.mail import mail_settings, sender_accounts

SCAN = Path(__file__).with_name("order.png")
PRODUCT = "990001"


def _mail(account: str) -> bytes:
    message = EmailMessage(policy.SMTP)
    message["From"], message["To"], message["Subject"] = "client@client.example", "orders@firm.example", "申购申请"
    message.set_content(f"您好，申请表见附件。\n基金账号：{account}\n申请日期：{date.today():%Y年%m月%d日}\n")  # noqa: DTZ011
    message.add_attachment(SCAN.read_bytes(), "image", "png", filename="申购申请表.png")
    return message.as_bytes()


def _point_at(imap: ImapServer, smtp: SmtpServer, folder: str, operator: str) -> None:
    gate = {"mail_enabled": True, "imap_enabled": True, "imap_folders": folder, "mail_operator": operator}
    values = gate | imap.settings | {f"smtp_{name}": value for name, value in smtp.account.items()}
    os.environ.update({f"KEEPBOOK_{name.upper()}": str(value) for name, value in values.items()})
    mail_settings.cache_clear()
    sender_accounts.cache_clear()


def _fetched(stage: Stage, key: str) -> Any:
    fetching.fetch_all()
    report = gates.report()
    output.print_table(["gate", ""], ([name, gate["reason"] or "open"] for name, gate in report["gates"].items()))
    if not report["fetching"] or report["cursors"][0]["error"]:
        raise click.ClickException(" ".join(report["problems"]))
    path = f"/mail/{stage.call('GET', '/mail?limit=1', key=key)['items'][0]['id']}"
    mail = wait_for(lambda: stage.call("GET", path, key=key), lambda mail: mail["status"] != "received", 180)
    if not mail["orders"]:
        raise click.ClickException(f"The mail gave no order. {mail['reason'] or 'See `keepbook status`.'}")
    return mail


def _show(mail: Any) -> None:
    output.print_table(
        ["OCR of " + mail["attachments"][0]["filename"]],
        ([line] for line in mail["attachments"][0]["text"].split("\n")),
    )
    order = mail["orders"][0]
    given = [(name, order["fields"][name]) for name in FIELDS if name in order["fields"]]
    rows = ([n, f["value"], f["quote"], "scan" if f["attachment"] else "body"] for n, f in given)
    output.print_table(["field", "value", "read from", "in"], rows)
    for flag in order["flags"]:
        output.out.print(f"  Flagged, {flag['field'] or 'order'}: {flag['reason']}")


def _path(stage: Stage, imap: ImapServer, smtp: SmtpServer) -> None:
    operator, customer, folder = stage.customer("operator"), stage.customer("investor"), stage.customer("orders")
    key = stage.key("staff", operator, "operator")
    _point_at(imap, smtp, folder, operator)
    stage.call("PUT", f"/products/{PRODUCT}", {"name": "示例债券", "class": "bond", "risk_level": "R2"}, stage.admin)

    stage.heading("A scanned order arrives in a local mailbox, twice, and is fetched over TLS")
    imap.deliver(folder, *[_mail(f"98{secrets.randbelow(10**10):010}")] * 2)
    mail = _fetched(stage, key)
    stage.heading(f"It is stored once, as mail {mail['id']}, and the mail queue reads it")
    _show(mail)

    stage.heading(f"An operator confirms it for customer {customer}")
    decision = {"customer_id": customer, "notify": "client@client.example"}
    confirmed = stage.call("POST", f"/orders/{mail['orders'][0]['id']}/confirm", decision, key)
    stage.finish(confirmed, key)
    holdings = stage.call("GET", f"/customers/{customer}/holdings")["items"]
    output.print_table(["holds", "amount"], ([held["product"], held["amount"]] for held in holdings))

    stage.heading("The operator releases the confirmation, and a local SMTP server receives it")
    stage.call("POST", f"/notifications/{confirmed['notification_id']}/send", key=key)
    sending.send_due()
    for envelope in smtp.received:
        message: Any = email.message_from_bytes(envelope.content, policy=policy.default)
        output.out.print(f"To: {message['To']}\nSubject: {message['Subject']}\n\n{message.get_content()}")


def play() -> None:
    lifecycle.up(Home.current())
    if mail_settings().imap_host or sender_accounts():
        raise click.ClickException("This stack has real mail servers set. Run the demo in another KEEPBOOK_HOME.")
    logging.getLogger("mail.log").setLevel(logging.ERROR)  # aiosmtpd warns of its own internals at each login.
    with tempfile.TemporaryDirectory() as folder:
        certificates = Certificates(Path(folder))
        with imap_server(certificates) as imap, SmtpServer(certificates) as smtp:
            _path(Stage(), imap, smtp)
