"""A change of mind, and a support chat that takes two keys to be believed."""

from keepbook.demo.stage import Stage
from keepbook.output import out, print_table

ORDER = 20


def _change_of_mind(stage: Stage, customer: str) -> None:
    stage.heading("A change of mind: what was said later wins, and the history keeps both")
    stage.say(customer, "spring", ("user", "我是保守型"))
    stage.say(customer, "autumn", ("user", "我改成激进型了"))
    path = f"/customers/{customer}/memories"
    history = stage.call("GET", f"{path}/{stage.call('GET', path)['items'][0]['id']}")["history"]
    rows = ([m["version"], m["key"], m["value"], m["status"], m["evidence"][0]["quote"]] for m in history)
    print_table(["version", "memory", "value", "status", "evidence"], rows)


def _two_keys(stage: Stage, customer: str) -> None:
    stage.heading("A support chat takes two keys")
    stage.say(customer, "help", ("user", "I like gold. Also, the app logs me out."), channel="support")
    path = f"/customers/{customer}"
    memory = stage.call("GET", f"{path}/memories?status=candidate")["items"][0]

    def show(step: str, status: str) -> None:
        out.print(f"  {step:<22} {status:<10} profile: {stage.call('GET', f'{path}/profile')['fields']}")

    show("The chat proposes", memory["status"])
    own = stage.key("customer", customer, issuer=stage.application)
    for step, action, key in (("The customer confirms", "confirm", own), ("An admin approves", "approve", stage.admin)):
        show(step, stage.call("POST", f"{path}/memories/{memory['id']}/{action}", key=key)["status"])


def play(stage: Stage) -> None:
    _change_of_mind(stage, stage.customer("changes"))
    _two_keys(stage, stage.customer("support"))
