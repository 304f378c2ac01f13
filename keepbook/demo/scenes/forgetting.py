"""An erasure, and the receipt that shows each store was checked."""

from keepbook.demo.stage import Stage
from keepbook.output import out, print_table

ORDER = 30


def play(stage: Stage) -> None:
    stage.heading("Forgetting, checked in every store")
    customer = stage.customer("erased")
    path = f"/customers/{customer}"
    stage.say(customer, "first", ("user", "I like gold, and I'm saving for retirement."))

    def show(moment: str) -> None:
        found = stage.call("POST", f"{path}/recall", {"query": "gold"})
        out.print(f"  {moment}, recall finds memories: {len(found['memories'])}, messages: {len(found['messages'])}")

    show("Before the erasure")
    accepted = stage.call("POST", f"{path}/erasure", {"mode": "delete"})
    show("Once it is accepted")
    receipt = stage.finish(accepted)
    out.print(f"\nReceipt {receipt['id']}: {receipt['status']}\n")
    steps = ((step, step["outcome"] or {}) for step in receipt["steps"])
    rows = (
        [found.get("store", step["store"]), found.get("result", step["status"]), found.get("left", "")]
        for step, found in steps
        if "store" in found or step["event"].endswith("erasure_requested")
    )
    print_table(["store", "result", "items left"], rows)
