from domain.forgetting.subjects import Subject
from storage import cache
from storage.ledger.customers import Customer


def clean(customer: Customer) -> int:
    cache.drop_recalls(customer.id, customer.reset_revision)
    return cache.recalls_before(customer.id, customer.reset_revision)


SUBJECT = Subject("recall", clean=clean)
