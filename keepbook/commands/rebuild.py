"""Write Milvus, Neo4j and the message index from the ledger: after a loss, or a change of embedding model."""

import click

from domain.access.callers import COMMAND_LINE_ADMIN
from domain.projection import repair
from domain.projection.kinds import Projection, projections
from keepbook import output
from storage.errors import NotConfigured, Unavailable
from storage.ledger import engine


def _rebuild(projection: Projection) -> dict[str, object]:
    written, result = 0, "done"
    try:
        with output.err.status(f"Rebuilding {projection.name}") as status:
            for count in repair.rebuild(COMMAND_LINE_ADMIN, projection):
                written += count
                status.update(f"Rebuilding {projection.name}: {written} written")
    except NotConfigured as error:
        result = f"skipped: {error.store} is not configured"
    except Unavailable as error:
        result = f"failed: {error.store} does not answer"
    return {"projection": projection.name, "written": written, "result": result}


@click.command()
@output.as_json
def command(as_json: bool) -> None:
    engine.ping()
    results = [_rebuild(projection) for projection in projections()]
    if as_json:
        output.print_json(results)
    else:
        output.print_table(results[0], (result.values() for result in results))
    if any(str(result["result"]).startswith("failed") for result in results):
        raise click.ClickException("The rebuild is not complete. See `keepbook status`, then run it again.")
