"""The support agent cites an article and hands over; the advisor recommends within a customer's limits."""

from keepbook.demo.scenes import business
from keepbook.demo.stage import Stage
from keepbook.output import out

ORDER = 40

ARTICLE = {
    "collection": "faq",
    "title": "Demo: redemption times",
    "content": "Redemptions from a fund reach your account within three working days.",
}
PRODUCTS = {
    **business.PRODUCTS,
    "DEMO-SHARES": {"name": "Demo blue-chip fund", "class": "equity", "risk_level": "R3"},
}


def _ask(stage: Stage, agent: str, question: str, customer: str | None = None, key: str | None = None) -> None:
    body = {"agent": agent, "conversation_id": agent, "input": question, "customer_id": customer}
    run = stage.call("GET", f"/runs/{stage.call('POST', '/runs', body, key)['id']}?wait=60", key=key)
    text = run["output"]["text"] if run["output"] else f"({run['status']}) {run['error'] or run['warning'] or ''}"
    out.print(f"  {'user':>9}: {question}")
    out.print(f"  {agent:>9}: " + f"\n{'':13}".join(filter(None, text.splitlines())) + "\n", style="dim")


def play(stage: Stage) -> None:
    stage.heading("The support agent answers a visitor from the knowledge base, or hands over")
    article = stage.call("POST", "/knowledge", ARTICLE, stage.admin)
    stage.finish(article, stage.admin)
    visitor = stage.key("visitor", stage.customer("visitor"))
    for question in ("How long do redemptions take?", "Can I bring my dog to the branch?"):
        _ask(stage, "support", question, key=visitor)
    stage.call("DELETE", f"/knowledge/{article['id']}", key=stage.admin)  # No real customer is to be told this.

    stage.heading("The advisor keeps to the customer's level (C3 of 5), and leaves out what they avoid")
    customer = stage.customer("advised")
    stage.finish(stage.call("POST", f"/customers/{customer}/events", {"type": "assessment", "investor_type": "C3"}))
    with stage.offering(PRODUCTS):
        _ask(stage, "advisor", "I like bonds, but I won't touch stocks. What do you suggest?", customer)
