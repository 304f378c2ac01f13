"""An operator at work."""

from tests.mail import letters
from tests.support.api import Session, unique

RFC822 = {"Content-Type": "message/rfc822"}


def at_version(version):
    return {"If-Match": f'"{version}"'}


class Desk(Session):
    def __init__(self, api):
        self.api, self.name = api, unique("operator")
        super().__init__(api.http, api.session("staff", self.name, "operator").key)
        api.admin.put("/products/000001", {"name": "示例基金", "class": "bond", "risk_level": "R2"})

    def hand_in(self, raw, **options):
        return self.post("/mail", content=raw, headers=RFC822, **options)

    def read(self, raw):
        accepted = self.hand_in(raw, expect=202)
        self.api.finish(accepted, self)
        return self.get(f"/mail/{accepted['id']}")

    def order(self, text=None):
        return self.read(letters.letter(text or letters.order_text()))["orders"][0]

    def confirm(self, order, customer, expect=202, **body):
        path, headers = f"/orders/{order['id']}/confirm", at_version(order["version"])
        return self.post(path, {"customer_id": customer, **body}, headers=headers, expect=expect)

    def correct(self, order, expect=200, **body):
        return self.call("PATCH", f"/orders/{order['id']}", body, expect, headers=at_version(order["version"]))

    def draft(self, expect=201, **changes):
        content = {"recipient": "client@client.example", "subject": "到期提醒", "body": "您的产品即将到期。"}
        return self.post("/notifications", content | changes, expect=expect)
