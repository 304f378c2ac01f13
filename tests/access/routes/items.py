from urllib.parse import urlencode

from tests.access.matrix import EVERYONE, READERS, WRITERS, Case, any_
from tests.support.api import unique

ITEMS = "/api/v1/customers/<customer>/items"
OWNERS = {"customer", "application"}
# Asked about no customer in particular, a customer's key is answered about its own.
UNSCOPED = {"customer", "other customer", "application"}


def item(w):
    return {"namespace": [w.customer], "key": unique(), "value": {"text": "Likes tea"}}


def stored(w):
    w.api.put(f"{w.C}/items", made := item(w))
    return f"{w.C}/items?{urlencode({'namespace': w.customer, 'key': made['key']})}", None


def addition(w):
    return {"user_id": w.customer, "messages": [{"role": "user", "content": "Likes tea"}], "infer": False}


def added(w):
    return w.api.post(f"{w.api.url}/memories", addition(w))["results"][0]["id"]


def mem0(method, paths, allowed, body=lambda w: None, query="", note=""):
    def request(path):
        def make(w):
            filled = path.replace("<memory_id>", added(w)) if "<memory_id>" in path else path
            return w.api.url + filled + query.format(w.customer), body(w)

        return make

    return [Case(f"{method} {path}", allowed, request(path), note) for path in paths.split()]


def entity(kind, allowed):
    def request(w):
        return f"{w.api.url}/v2/entities/{kind}/{w.customer}/", None

    return Case("DELETE /v2/entities/<kind>/<name>/", allowed, request, kind)


ONE, SEARCH = "/v1/memories/<memory_id>/ /memories/<memory_id>", "/v3/memories/search/ /search"

CASES = [
    Case(f"PUT {ITEMS}", WRITERS, lambda w: (f"{w.C}/items", item(w))),
    Case(f"GET {ITEMS}", READERS, stored),
    Case(f"DELETE {ITEMS}", OWNERS, stored),
    Case("POST /api/v1/items/search", READERS, lambda w: ("/items/search", {"customer_id": w.customer})),
    Case("POST /api/v1/items/search", {"application"}, lambda w: ("/items/search", {"namespace": ["x"]}), "across"),
    Case("POST /api/v1/items/namespaces", READERS, lambda w: ("/items/namespaces", {"customer_id": w.customer})),
    Case("POST /api/v1/items/namespaces", {"application"}, lambda w: ("/items/namespaces", {}), "across"),
    *mem0("GET", "/v1/ping/", EVERYONE),
    *mem0("POST", "/v3/memories/add/ /memories", WRITERS, addition),
    *mem0("POST", SEARCH, READERS, lambda w: {"query": "tea", "filters": {"user_id": w.customer}}),
    *mem0("POST", "/search", UNSCOPED, lambda w: {"query": "tea", "agent_id": "a"}, note="by agent"),
    *mem0("POST", "/v3/memories/", READERS, lambda w: {"filters": {"user_id": w.customer}}),
    *mem0("GET", "/memories", READERS, query="?user_id={}"),
    *mem0("GET", f"{ONE} /v1/memories/<memory_id>/history/ /memories/<memory_id>/history", READERS),
    *mem0("PUT", ONE, WRITERS, lambda w: {"text": "Likes coffee"}),
    *mem0("DELETE", ONE, OWNERS),
    *mem0("DELETE", "/v1/memories/ /memories", OWNERS, query="?user_id={}"),
    *mem0("PUT", "/v1/batch/", WRITERS, lambda w: {"memories": [{"memory_id": added(w), "text": "Likes coffee"}]}),
    *mem0("DELETE", "/v1/batch/", OWNERS, lambda w: {"memories": [{"memory_id": added(w)}]}),
    *mem0("GET", "/v1/entities/", UNSCOPED),
    entity("user", OWNERS | any_("admin")),
    entity("agent", UNSCOPED),
]
