"""Find a customer's memories and messages for a query, best first."""

import click
import orjson

from domain.access.callers import COMMAND_LINE
from domain.recall import search
from keepbook import output
from keepbook.parameters import ID, WORDS


@click.command()
@click.argument("customer", type=ID)
@click.argument("query", type=WORDS, required=False)
@click.option("--limit", type=click.IntRange(1, search.MAX_LIMIT), default=search.DEFAULT_LIMIT, show_default=True)
@output.as_json
def command(customer: str, query: str | None, limit: int, as_json: bool) -> None:
    found = orjson.loads(search.recall(COMMAND_LINE, customer, query or "", limit))
    if as_json:
        output.print_json(found)
        return
    if found["memories"]:
        columns = ["id", "key", "value", "content", "score"]
        output.print_table(columns, ([memory[name] for name in columns] for memory in found["memories"]))
    if found["messages"]:
        rows = ([m["created_at"][:10], m["role"], m["content"], m["score"]] for m in found["messages"])
        output.print_table(["said (UTC)", "by", "message", "score"], rows)
    if not (found["memories"] or found["messages"]):
        output.out.print("Nothing was found.")
    if found["degraded"]:
        output.err.print(f"Searched without: {', '.join(found['degraded'])}. See `keepbook status`.")
