from tests.support.api import C


def working_item(api, customer, word):
    item = {"id": word, "type": "intent", "content": f"Asks about {word}", "entities": {"pet": word}}
    api.post(f"{C(customer)}/conversations/chat/working", {"items": [item]})


def exact_fact(api, customer, word):
    api.put(f"/facts/customer/{customer}/pets", {"value": {word: word}})


def shared_case(api, customer, word):
    case = {"situation": f"Lost {word}", "action": "Looked", "outcome": "Found", "customer_id": customer}
    api.finish(api.admin.post(f"/experience/{api.post('/experience', case)['id']}/approve"), api.admin)


def alert_note(api, customer, word):
    api.finish(api.post(f"{C(customer)}/events", {"type": "assessment", "investor_type": "C5"}))
    api.finish(api.post(f"{C(customer)}/memories", {"key": "preference:risk_level", "value": "low", "content": word}))
    officer = api.staff("risk", customer)
    officer.post("/risk/alerts/scan")
    [alert] = officer.get("/risk/alerts", customer_id=customer, rule="preference_mismatch")["items"]
    officer.post(f"/risk/alerts/{alert['id']}/close", {"note": f"Spoke of {word}"})


WAYS = [working_item, exact_fact, shared_case, alert_note]
