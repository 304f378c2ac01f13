import orjson

from domain.forgetting.subjects import Forgotten, Subject
from storage.ledger import exact_facts
from storage.ledger.engine import Transaction


def forget(tx: Transaction, forgotten: Forgotten) -> None:
    """The walk takes the words out of values. It leaves names alone, and knows nothing of versions."""
    words = forgotten.words
    for fact in exact_facts.of_customer(tx, forgotten.customer.id):
        left = words.scrub(fact.value, words.found_in)
        if words.found_in(fact.attribute):
            exact_facts.remove(tx, fact.id)
        elif words.found_in(orjson.dumps(left).decode()):
            exact_facts.put(tx, fact, None, deleted=True)
        elif left != fact.value:
            exact_facts.put(tx, fact, fact.value)  # A writer who read the words must not be able to put them back.


SUBJECT = Subject("facts", forget=forget)
