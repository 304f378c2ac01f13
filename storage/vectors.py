"""Milvus: ids and vectors, never text. Filters name only internal integers, so no caller's text reaches one."""

import logging
import os
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any, Literal, NamedTuple

from storage.errors import Failure, NotConfigured
from storage.models.embedder import Vector, embedder
from storage.process import Breaker, per_process
from storage.settings import settings

SEARCH_TIMEOUT = 1.0
WRITE_TIMEOUT = 15.0
FLUSH_EVERY = 1000  # Milvus Lite scans unflushed rows one by one, at 30 µs each.
# pymilvus pings every 10 s, for which Milvus Lite hangs up on it and gRPC prints an error.
_SELDOM_PINGS = {"grpc.keepalive_time_ms": 360_000, "grpc.keepalive_permit_without_calls": False}


def _is_outage(error: Exception) -> bool:
    return type(error).__module__.startswith(("pymilvus", "grpc"))


_breaker = Breaker("milvus", _is_outage)


@cache
def library() -> Any:
    """pymilvus, which only a process that uses it should wait for."""
    os.environ["PYTHON_DOTENV_DISABLED"] = "1"  # Importing it would load any .env in the working directory.
    import pymilvus

    logging.getLogger("pymilvus").setLevel(logging.CRITICAL)  # It prints a traceback for each failed call.
    return pymilvus


@per_process
def _client() -> Any:
    if not (url := settings().milvus_url):
        raise NotConfigured("milvus")
    token = settings().milvus_token.get_secret_value()
    return library().MilvusClient(url, token=token, timeout=SEARCH_TIMEOUT, grpc_options=dict(_SELDOM_PINGS))


@contextmanager
def connection() -> Iterator[Any]:
    with _breaker.guard():
        yield _client()


def ping() -> None:
    with connection() as client:
        client.list_collections(timeout=SEARCH_TIMEOUT)


def _model_tag(model: str) -> int:
    return zlib.crc32(model.encode())


class Held(NamedTuple):
    owner: int
    current: bool  # Made by the embedding model in use.


class Collection:
    """Vectors with an id and an owner. Owners are spread over named partitions: a filter alone scans them all."""

    def __init__(self, name: str, partitions: int) -> None:
        self.name = name
        self.partitions = partitions
        self._unflushed = 0

    def partition(self, owner: int) -> str:
        return f"p{owner % self.partitions}"

    def search(self, owner: int, vector: Vector, limit: int) -> dict[int, float]:
        """Similarity by id, for the owner's nearest vectors."""
        found = self._call(
            "search",
            owner,
            data=[vector.tolist()],
            filter=f"owner == {owner:d} and model == {_model_tag(embedder().name)}",
            partition_names=[self.partition(owner)],
            limit=limit,
            timeout=SEARCH_TIMEOUT,
        )
        if not found[0] and self.ids(owner, other_models=True):  # The model was changed, and no rebuild has followed.
            raise Failure("WRONG_VECTOR")
        return {hit["id"]: hit["distance"] for hit in found[0]}

    def ids(self, owner: int, other_models: bool = False) -> set[int]:
        rows = self._call(
            "query",
            owner,
            filter=f"owner == {owner:d}" + (f" and model != {_model_tag(embedder().name)}" if other_models else ""),
            partition_names=[self.partition(owner)],
            output_fields=["id"],
            timeout=WRITE_TIMEOUT,
        )
        return {row["id"] for row in rows}

    def held(self, field: Literal["id", "owner"], after: int, through: int) -> dict[int, Held]:
        """By id, the vectors whose `field` is in a range."""
        between = f"{field} > {after:d} and {field} <= {through:d}"
        rows = self._call("query", 0, filter=between, output_fields=["id", "owner", "model"], timeout=WRITE_TIMEOUT)
        tag = _model_tag(embedder().name)
        return {row["id"]: Held(row["owner"], row["model"] == tag) for row in rows}

    def fit(self) -> None:
        """Drop the collection if its vectors have another size than the model's. The next call makes it anew."""
        with connection() as client:
            if client.has_collection(self.name, timeout=WRITE_TIMEOUT) and not self._fits(client, WRITE_TIMEOUT):
                client.drop_collection(self.name, timeout=WRITE_TIMEOUT)

    def _fits(self, client: Any, timeout: float) -> bool:
        fields = client.describe_collection(self.name, timeout=timeout)["fields"]
        return all(int(field["params"]["dim"]) == embedder().size for field in fields if field["name"] == "vector")

    def upsert(self, owner: int, vectors: Mapping[int, Vector], model: str) -> None:
        if not vectors:
            return
        if model != embedder().name or any(len(vector) != embedder().size for vector in vectors.values()):
            raise Failure("WRONG_VECTOR")
        tag = _model_tag(model)
        rows = [{"id": id, "owner": owner, "model": tag, "vector": vector.tolist()} for id, vector in vectors.items()]
        self._call("upsert", owner, data=rows, partition_name=self.partition(owner), timeout=WRITE_TIMEOUT)
        self._count_writes(len(rows))

    def delete(self, owner: int, ids: Sequence[int]) -> None:
        if ids:
            self._call("delete", owner, ids=list(ids), partition_name=self.partition(owner), timeout=WRITE_TIMEOUT)
            self._count_writes(len(ids))

    def _count_writes(self, count: int) -> None:
        self._unflushed += count
        if self._unflushed >= FLUSH_EVERY:
            self._unflushed = 0
            with connection() as client:
                client.flush(self.name, timeout=WRITE_TIMEOUT)

    def _call(self, method: str, owner: int, **arguments: Any) -> Any:
        with connection() as client:
            try:
                return getattr(client, method)(self.name, **arguments)
            except library().MilvusException:
                # A new or wiped server lacks the collection or partition; a restarted one has not loaded it.
                self._prepare(client, owner, arguments["timeout"])
                return getattr(client, method)(self.name, **arguments)

    def _prepare(self, client: Any, owner: int, timeout: float) -> None:
        if not client.has_collection(self.name, timeout=timeout):
            self._create(client)
        if not self._fits(client, timeout):
            raise Failure("WRONG_VECTOR")
        if not client.has_partition(self.name, self.partition(owner), timeout=timeout):
            client.create_partition(self.name, self.partition(owner), timeout=WRITE_TIMEOUT)
        client.load_collection(self.name, timeout=WRITE_TIMEOUT)

    def _create(self, client: Any) -> None:
        schema, types = client.create_schema(), library().DataType
        schema.add_field("id", types.INT64, is_primary=True)
        schema.add_field("owner", types.INT64)
        schema.add_field("model", types.INT64)
        schema.add_field("vector", types.FLOAT_VECTOR, dim=embedder().size)
        index = client.prepare_index_params()
        index.add_index("vector", index_type="FLAT", metric_type="IP")  # Filtered HNSW misses most right answers.
        client.create_collection(
            self.name, schema=schema, index_params=index, consistency_level="Strong", timeout=WRITE_TIMEOUT
        )


MEMORIES = Collection("user_long_term_memory_v1", partitions=64)
