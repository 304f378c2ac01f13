from tests.mail import letters
from tests.mail.desk import Desk


def confirmed_mail(api, customer, word):
    desk, book = Desk(api), letters.workbook([[word]])
    raw = letters.letter(letters.order_text(f"{word}1") + word, word, **{f"{word}_txt": word.encode(), "b_xlsx": book})
    api.finish(desk.confirm(desk.read(raw)["orders"][0], customer, notify=f"{word}@client.example"), desk)


def notification(api, customer, word):
    desk = Desk(api)
    draft = desk.draft(customer_id=customer, subject=word, body=word)
    desk.call("PATCH", f"/notifications/{draft['id']}", {"body": "Edited"})


WAYS = [confirmed_mail, notification]
