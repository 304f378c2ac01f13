from storage.ledger.outbox import EventType

MAIL_RECEIVED = EventType("mail.received", "mail")
