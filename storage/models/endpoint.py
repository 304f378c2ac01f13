"""OpenAI-compatible endpoints: what their errors mean, and embeddings from one."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property

import numpy as np
import openai
from pydantic import SecretStr

from storage.errors import Failure, Unavailable
from storage.models.embedder import Vector, unit
from storage.settings import settings

BATCH = 10  # The most that DashScope takes.
EMBEDDING_TIMEOUT_SECONDS = 10


def connect(url: str | None, key: SecretStr, timeout: float) -> openai.OpenAI:
    # The outbox does the retrying, and keeps its waits in the ledger.
    return openai.OpenAI(base_url=url, api_key=key.get_secret_value(), timeout=timeout, max_retries=0)


def import_the_rest() -> None:
    """The SDK imports its transport when a client is made, and its resources when one is first named."""
    with connect(None, SecretStr("unused"), 1) as client:
        _ = client.chat.completions, client.embeddings


@contextmanager
def outages_of(name: str) -> Iterator[None]:
    try:
        yield
    except (openai.APIConnectionError, openai.RateLimitError, openai.InternalServerError) as error:
        raise Unavailable(name) from error
    except openai.APIStatusError as error:
        raise Failure(f"{name.upper()}_HTTP_{error.status_code}") from error


class EndpointEmbedder:
    def __init__(self, name: str) -> None:
        self.name = name
        self._client = connect(settings().embedding_url, settings().embedding_key, EMBEDDING_TIMEOUT_SECONDS)

    @cached_property
    def size(self) -> int:
        return len(self._request(["size"])[0])

    def embed(self, texts: Sequence[str]) -> Vector:
        rows = [row for start in range(0, len(texts), BATCH) for row in self._request(texts[start : start + BATCH])]
        if len(rows) != len(texts) or any(len(row) != self.size for row in rows):
            raise Failure("WRONG_VECTOR")
        return unit(np.array(rows, np.float32).reshape(len(texts), self.size))

    def embed_one(self, text: str) -> Vector:
        vector: Vector = self.embed([text])[0]
        return vector

    def _request(self, texts: Sequence[str]) -> list[list[float]]:
        with outages_of("embedder"):
            reply = self._client.embeddings.create(model=self.name, input=list(texts), encoding_format="float")
        return [item.embedding for item in sorted(reply.data, key=lambda item: item.index)]
