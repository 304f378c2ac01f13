from tests.support.runs import ask


def advisor_run(api, customer, word):
    ask(api, "advisor", f"我喜欢黄金，{word}", customer, conversation=word)


def handed_over_question(api, customer, word):
    ask(api, "support", f"转人工 {word}", session=api.session("customer", customer))


def risk_officers_question(api, customer, word):
    ask(api, "risk", f"What about {word}?", customer, session=api.staff("risk", customer))


def outside_step(api, customer, word):
    api.post("/steps", {"agent": "mine", "run_id": word, "action": "look", "customer_id": customer, "output": word})


WAYS = [advisor_run, handed_over_question, risk_officers_question, outside_step]
