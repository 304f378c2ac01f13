"""An assessment, a suitability check and a trade reach the profile and the graph."""

from keepbook.demo.stage import Stage
from keepbook.output import out, print_table

ORDER = 15

PRODUCTS = {
    "DEMO-BOND": {"name": "Demo bond fund", "class": "bond", "risk_level": "R2"},
    "DEMO-TECH": {"name": "Demo technology fund", "class": "equity", "risk_level": "R5", "sector": "technology"},
}


def play(stage: Stage) -> None:
    stage.heading("An assessment and a trade")
    path = f"/customers/{stage.customer('business')}"
    assessment = {"type": "assessment", "investor_type": "C2", "horizon_months": 24}
    stage.finish(stage.call("POST", f"{path}/events", assessment))
    out.print(f"Assessed as {stage.call('GET', f'{path}/profile')['investor_type']}, with a horizon of 24 months.")
    with stage.offering(PRODUCTS):
        for code, product in PRODUCTS.items():
            verdict = stage.call("POST", f"{path}/events", {"type": "suitability", "product": code})["verdict"]
            out.print(f"{product['name']}, {product['risk_level']}: {verdict}")
    trade = {"type": "trade", "product": "DEMO-BOND", "side": "buy", "amount": 50_000}
    stage.finish(stage.call("POST", f"{path}/events", trade))
    out.print()
    print_table(["graph", "target"], (edge.values() for edge in stage.call("GET", f"{path}/graph")["edges"]))
