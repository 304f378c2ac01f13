from tests.support.api import C, assistant


def advisory_message(api, customer, word):
    api.say(customer, f"我喜欢黄金，{word}")


def assistant_message(api, customer, word):
    api.say(customer, assistant(f"Noted, {word}."))


def support_message(api, customer, word):
    api.say(customer, f"我是保守型 {word}", conversation="help", channel="support")


def names_and_ids(api, customer, word):
    api.say(customer, {"content": "Hello", "name": word, "id": word}, conversation=word)


def note(api, customer, word):
    body = {"key": f"note:{word}", "value": f"Has a cat called {word}"}
    api.finish(api.post(f"{C(customer)}/memories", body, headers={"Idempotency-Key": word}))


def superseded_fact(api, customer, word):
    for value in (word, "teacher"):
        api.finish(api.post(f"{C(customer)}/memories", {"key": "profile:occupation", "value": value}))


def projected_memory(api, customer, word):
    body = {"key": "preference:sector:technology", "value": "like", "content": f"Likes chips from {word}"}
    api.finish(api.post(f"{C(customer)}/memories", body))
    api.recall(customer, word)


def own_write(api, customer, word):
    api.session("customer", customer).post(f"{C(customer)}/memories", {"key": "note:own", "value": word})


WAYS = [
    advisory_message,
    assistant_message,
    support_message,
    names_and_ids,
    note,
    superseded_fact,
    projected_memory,
    own_write,
]
