from tests.access.matrix import Case, any_
from tests.mail import letters
from tests.mail.desk import Desk
from tests.support.api import unique
from tests.support.ledger import sql

OPERATORS = any_("operator")


def mail(w):
    return Desk(w.api).read(letters.letter(letters.order_text(), note_txt=b"Note"))


def blocked_mailbox(w):
    name = unique()
    row = "(mailbox, status, uid_validity, last_uid, trying_uid, tries) VALUES (:name, 'blocked', 1, 0, 1, 3)"
    sql(f"INSERT INTO mail_cursors {row}", name=name)
    return sql("SELECT id FROM mail_cursors WHERE mailbox = :name", name=name)[0][0]


MAKERS = {
    "<mail>": lambda w: mail(w)["id"],
    "<order>": lambda w: mail(w)["orders"][0]["id"],
    "<notification>": lambda w: Desk(w.api).draft()["id"],
    "<mailbox>": blocked_mailbox,
    "<number>": lambda w: 1,
}


def case(route, body=None):
    method, template = route.split()
    made = {}

    def request(w):
        # A refusal leaves a thing as it was, so only the two operators need one each.
        turn = made[w] = made.get(w, -1) + 1
        if turn == 0 or list(w.callers)[turn % len(w.callers)] in OPERATORS:
            made["path"] = "/".join(str(MAKERS[p](w)) if p in MAKERS else p for p in template.split("/"))
        return made["path"], body

    return Case(f"{method} /api/v1{template}", OPERATORS, request)


CASES = [
    case("POST /mail", letters.letter()),
    case("GET /mail"),
    case("GET /mail/<mail>"),
    case("DELETE /mail/<mail>"),
    case("POST /mail/<mail>/acknowledge"),
    case("GET /mail/<mail>/attachments/<number>"),
    case("POST /mail/<mail>/orders", letters.ORDER),
    case("GET /orders"),
    case("GET /orders/<order>"),
    case("PATCH /orders/<order>", {"amount": 5}),
    case("POST /orders/<order>/confirm", {"customer_id": unique()}),
    case("POST /orders/<order>/dismiss"),
    case("POST /mailboxes/<mailbox>/retry"),
    case("POST /mailboxes/<mailbox>/skip"),
    case("POST /notifications", {"recipient": "a@client.example", "subject": "Hello", "body": "Hello"}),
    case("GET /notifications"),
    case("GET /notifications/<notification>"),
    case("PATCH /notifications/<notification>", {"body": "Edited"}),
    case("POST /notifications/<notification>/send"),
    case("POST /notifications/<notification>/cancel"),
]
