"""Mem0 itself. This runs in Mem0's environment, and takes nothing from Keepbook but the embedder."""

import hashlib
import json
import os
import sys
import time
from functools import cache
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
from fastembed import SparseTextEmbedding
from mem0 import Memory
from mem0.utils.lemmatization import lemmatize_for_bm25
from qdrant_client import QdrantClient
from spacy.lang.en import STOP_WORDS

from storage.models.local import LocalEmbedder
from storage.settings import settings

HOME = Path(os.environ["MEM0_DIR"])

_known_lemmas = cache(lemmatize_for_bm25)


@cache
def embedder() -> LocalEmbedder:
    return LocalEmbedder(settings().embedding_model)


class Embedder:
    def __init__(self, known: dict[str, Any]) -> None:
        self._known = known

    def embed(self, text: str, memory_action: str | None = None) -> list[float]:
        vector = self._known.get(hashlib.sha256(text.encode()).hexdigest()) if memory_action == "add" else None
        return list((embedder().embed_one(text) if vector is None else vector).tolist())

    def embed_batch(self, texts: list[str], memory_action: str = "add") -> list[list[float]]:
        return list(embedder().embed(texts).tolist())


class Runner:
    """Each customer has a collection to themselves, which spares Mem0 a filtered search among other customers' rows."""

    def start(self, store: str, place: str, vectors: str) -> None:
        self.store, self.place = store, place
        self.memories: dict[str, Memory] = {}
        with np.load(vectors) as saved:
            self.known = dict(zip(saved["digests"].tolist(), saved["vectors"], strict=True))
        # fastembed downloads nothing but a list of stop words, and Mem0 has taken spaCy's out of the text by then.
        (HOME / "english.txt").write_text("\n".join(STOP_WORDS))
        self.bm25 = SparseTextEmbedding("Qdrant/bm25", specific_model_path=str(HOME), cache_dir=str(HOME))
        self._check_keyword_search()

    def _check_keyword_search(self) -> None:
        """Mem0 goes on quietly without it, which would flatter us."""
        body = {"messages": [{"id": "1", "role": "user", "content": "The mice were running."}]}
        self.load("check", [body], timed=True, hnsw=False)
        found = self.memories["check"].vector_store.keyword_search(
            lemmatize_for_bm25("a mouse"), 1, {"user_id": "check"}
        )
        if not found:
            raise RuntimeError(f"Mem0's keyword search is off on {self.store}.")
        self.search("check", ["Loads the models that a search needs."])

    def _open(self, customer: str, timed: bool, hnsw: bool) -> Memory:
        name = customer.replace("-", "_")
        config: dict[str, Any] = {"collection_name": name, "embedding_model_dims": embedder().size}
        if self.store == "Qdrant":  # It searches in memory either way; a path adds a write to disk for each message.
            config |= {"path": f"{self.place}/{name}"} if timed else {"client": QdrantClient(":memory:")}
        else:
            config |= {"connection_string": self.place, "hnsw": hnsw}
        unused = {"provider": "openai", "config": {"api_key": "unused"}}
        memory = Memory.from_config(
            {
                "vector_store": {"provider": self.store.lower(), "config": config},
                "llm": unused,
                "embedder": unused,
                "history_db_path": str(HOME / f"{name}.db") if timed else ":memory:",
            }
        )
        memory.embedding_model = Embedder({} if timed else self.known)
        memory.vector_store._bm25_encoder = self.bm25
        # Left to the first search, two of Mem0's threads would race to create this table.
        memory.entity_store.list(filters={"user_id": customer})
        return memory

    def load(self, customer: str, bodies: list[Any], timed: bool, hnsw: bool) -> float:
        memory = self.memories[customer] = self._open(customer, timed, hnsw)
        started = time.perf_counter()
        with patch("mem0.memory.main.lemmatize_for_bm25", lemmatize_for_bm25 if timed else _known_lemmas):
            for message in (message for body in bodies for message in body["messages"]):
                said = {name: message[name] for name in ("role", "name", "content") if name in message}
                memory.add([said], user_id=customer, metadata={"message": message["id"]}, infer=False)
        return time.perf_counter() - started

    def search(self, customer: str, queries: list[str]) -> list[dict[str, Any]]:
        answers = []
        for query in queries:
            started = time.perf_counter()
            found = self.memories[customer].search(query, top_k=10, threshold=0, filters={"user_id": customer})
            took = (time.perf_counter() - started) * 1000
            answers.append({"ids": [hit["metadata"]["message"] for hit in found["results"]], "milliseconds": took})
        return answers


def main() -> None:
    runner, replies, sys.stdout = Runner(), sys.stdout, sys.stderr  # A library's print must not pass for a reply.
    for line in sys.stdin:
        request = json.loads(line)
        print(json.dumps(getattr(runner, request.pop("action"))(**request)), file=replies, flush=True)


if __name__ == "__main__":
    main()
