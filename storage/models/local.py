"""The embedding model that runs in our own processes, as int8 under onnxruntime."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from storage.errors import Unavailable
from storage.models.embedder import Vector, unit
from storage.settings import settings

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Read when onnxruntime loads.
os.environ["TOKENIZERS_PARALLELISM"] = "false"

MAX_TOKENS = 128
BATCH_TOKENS = 1024


def folder_of(model: str) -> Path:
    return settings().cache_dir / "models" / model.strip("/").replace("/", "--")


class LocalEmbedder:
    def __init__(self, name: str) -> None:
        import onnxruntime

        folder = folder_of(name)
        if not folder.exists():
            raise Unavailable("embedder")
        options = onnxruntime.SessionOptions()
        options.add_session_config_entry("session.force_spinning_stop", "1")  # Idle threads would starve the others.
        self.name = name
        self._session = onnxruntime.InferenceSession(folder / "model.onnx", options, ["CPUExecutionProvider"])
        self.size: int = self._session.get_outputs()[0].shape[-1]
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MAX_TOKENS)

    def embed(self, texts: Sequence[str]) -> Vector:
        tokens = [encoding.ids for encoding in self._tokenizer.encode_batch_fast(list(texts))]
        vectors = np.empty((len(tokens), self.size), np.float32)
        for batch in _batches_of_like_length(tokens):
            vectors[batch] = self._sum_of_states([tokens[index] for index in batch])
        return unit(vectors)

    def _sum_of_states(self, rows: list[list[int]]) -> Any:
        lengths = np.array([len(row) for row in rows], np.int32)
        mask = np.arange(lengths.max()) < lengths[:, None]
        ids = np.zeros(mask.shape, np.int32)
        ids[mask] = np.concatenate(rows)
        (states,) = self._session.run(None, {"ids": ids, "lengths": lengths})
        return (states * mask[:, :, None]).sum(axis=1)


def _batches_of_like_length(tokens: list[list[int]]) -> Iterator[list[int]]:
    """Padding costs as much as text, so texts of one length go together."""
    batch: list[int] = []
    for index in sorted(range(len(tokens)), key=lambda index: len(tokens[index])):
        if (len(batch) + 1) * len(tokens[index]) > BATCH_TOKENS:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch
