"""Each view answers on the path of Mem0's platform and, where it has one, on that of its self-hosted server."""

from typing import Any

from flask import Response, jsonify, request

from api.auth import caller
from api.blueprint import Routes
from api.mem0 import replies
from api.mem0 import requests as sent
from domain.errors import NotFound
from domain.items import mem0_reads, mem0_writes
from domain.items.filters import ENTITIES
from domain.items.mem0_reads import Record

routes = Routes("mem0", "Mem0's API, for its clients", url_prefix="")

PAGE_SIZE, TOP_K = 100, 10


def _shown(records: list[Record], names: list[str] | None) -> list[Record]:
    return [{name: record.get(name) for name in names} for record in records] if names else records


def _deleted(message: str, receipts: list[str]) -> Response:
    """Mem0's client parses every reply as JSON, so none is a 204."""
    return jsonify(message=message, receipts=receipts)


@routes.get("/v1/ping/")
@routes.doc(**replies.documented(replies.Mem0PingSchema))
def mem0_ping() -> Response:
    """Check a key. The client will not start without the two ids."""
    return jsonify(status="ok", org_id="keepbook", project_id="keepbook", user_email=caller().identity)


@routes.post("/v3/memories/add/")
@routes.post("/memories")
@routes.body(sent.Mem0AddSchema)
@routes.doc(**replies.documented(replies.Mem0AddedSchema))
def mem0_add(addition: mem0_writes.Addition) -> Response:
    """Add messages. They can be found at once."""
    added = mem0_writes.add(caller(), addition)
    return jsonify(**added, status="SUCCEEDED", event_id=added["receipt"])


@routes.post("/v3/memories/search/")
@routes.post("/search")
@routes.body(sent.Mem0SearchSchema)
@routes.doc(**replies.documented(replies.Mem0FoundSchema))
def mem0_search(wanted: Record, query: str, threshold: float, latest_only: bool, **options: Any) -> Response:
    """Find memories by meaning and keyword."""
    limit = options.get("top_k") or options.get("limit") or TOP_K
    found, degraded = mem0_reads.search(caller(), wanted, query, limit, threshold, latest_only)
    return jsonify(results=_shown(found, options.get("shown")), degraded=degraded)


@routes.post("/v3/memories/")
@routes.query(sent.Mem0PageSchema)
@routes.body(sent.Mem0ListSchema)
@routes.doc(**replies.documented(replies.Mem0ListedSchema))
def mem0_page(wanted: Record, page: int, latest_only: bool, **options: Any) -> Response:
    """List memories a page at a time, newest first."""
    size = options.get("page_size") or options.get("top_k") or options.get("limit") or PAGE_SIZE
    found, count = mem0_reads.listed(caller(), wanted, slice((page - 1) * size, page * size), latest_only)

    def link(number: int) -> str | None:
        return f"{request.base_url}?page={number}&page_size={size}" if 0 <= (number - 1) * size < count else None

    results = _shown(found, options.get("shown"))
    return jsonify(count=count, next=link(page + 1), previous=link(page - 1), results=results)


@routes.get("/memories")
@routes.query(sent.Mem0ListSchema)
@routes.doc(**replies.documented(replies.Mem0ListedSchema))
def mem0_list(wanted: Record, latest_only: bool, **options: Any) -> Response:
    """List memories, newest first."""
    span = slice(options.get("top_k") or options.get("limit"))
    found, count = mem0_reads.listed(caller(), wanted, span, latest_only)
    return jsonify(count=count, results=_shown(found, options.get("shown")))


@routes.get("/v1/memories/<memory_id>/")
@routes.get("/memories/<memory_id>")
@routes.doc(**replies.documented(replies.Mem0MemorySchema))
def mem0_get(memory_id: str) -> Response:
    """Read a memory."""
    return jsonify(mem0_reads.get(caller(), memory_id))


@routes.get("/v1/memories/<memory_id>/history/")
@routes.get("/memories/<memory_id>/history")
@routes.doc(**replies.documented(replies.Mem0VersionSchema(many=True)))
def mem0_history(memory_id: str) -> Response:
    """List a memory's versions, oldest first."""
    return jsonify(mem0_reads.history(caller(), memory_id))


@routes.put("/v1/memories/<memory_id>/")
@routes.put("/memories/<memory_id>")
@routes.body(sent.Mem0ChangeSchema)
@routes.doc(**replies.documented(replies.Mem0UpdatedSchema))
def mem0_update(**change: Any) -> Response:
    """Change a memory's text, metadata or expiry. It keeps its id."""
    return jsonify(**mem0_writes.update(caller(), [change])[0], message="Memory updated successfully!")


@routes.delete("/v1/memories/<memory_id>/")
@routes.delete("/memories/<memory_id>")
@routes.query(sent.Mem0Schema)
@routes.doc(**replies.documented(replies.Mem0DeletedSchema))
def mem0_delete(memory_id: str) -> Response:
    """Forget a memory, and its history."""
    return _deleted("Memory deleted successfully!", mem0_writes.delete(caller(), [memory_id]))


@routes.delete("/v1/memories/")
@routes.delete("/memories")
@routes.query(sent.Mem0SelectionSchema)
@routes.doc(**replies.documented(replies.Mem0DeletedSchema))
def mem0_delete_all(wanted: Record) -> Response:
    """Forget the memories of a user, agent, app or run. Naming none is an error, never "everything"."""
    return _deleted("Memories deleted successfully!", mem0_writes.delete_matching(caller(), wanted))


@routes.put("/v1/batch/")
@routes.body(sent.Mem0BatchUpdateSchema)
@routes.doc(**replies.documented(replies.Mem0DoneSchema))
def mem0_batch_update(memories: list[Record]) -> Response:
    """Change several memories: all of them, or none."""
    return jsonify(message=f"Successfully updated {len(mem0_writes.update(caller(), memories))} memories")


@routes.delete("/v1/batch/")
@routes.body(sent.Mem0BatchDeleteSchema)
@routes.doc(**replies.documented(replies.Mem0DeletedSchema))
def mem0_batch_delete(memories: list[Record]) -> Response:
    """Forget several memories. If any id is unknown, none is forgotten."""
    ids = sorted({memory["memory_id"] for memory in memories})
    return _deleted(f"Successfully deleted {len(ids)} memories", mem0_writes.delete(caller(), ids))


@routes.get("/v1/entities/")
@routes.query(sent.Mem0Schema)
@routes.doc(**replies.documented(replies.Mem0EntitiesSchema))
def mem0_entities() -> Response:
    """List the users, agents, apps and runs that have memories."""
    found = mem0_reads.entities(caller())
    return jsonify(count=len(found), next=None, previous=None, results=found)


@routes.delete("/v2/entities/<kind>/<name>/")
@routes.doc(**replies.documented(replies.Mem0DeletedSchema))
def mem0_delete_entity(kind: str, name: str) -> Response:
    """Erase a user, or forget the memories of an agent, app or run."""
    if f"{kind}_id" not in ENTITIES:
        raise NotFound("kind of entity")
    return _deleted("Entity deleted successfully.", mem0_writes.delete_entity(caller(), kind, name))
