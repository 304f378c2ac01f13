"""The embedding model that runs in our own processes, as int8 under onnxruntime."""

import os
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from storage.errors import Unavailable
from storage.models.embedder import Vector, unit
from storage.settings import settings

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Read when onnxruntime loads.
os.environ["TOKENIZERS_PARALLELISM"] = "false"

FORMAT = 3  # Of the files that `convert` writes.
SENTENCEPIECE = "sentencepiece.bpe.model"
MAX_TOKENS = 128
MAX_CHARACTERS = 16 * MAX_TOKENS  # What lies beyond cannot be among the tokens kept.
BATCH_TOKENS = 384
MOST_THREADS = 8
MOST_THREADS_A_TEXT = 4
SLOWER_FUSED = ["SkipLayerNormFusion"]  # The fused operator is not vectorised; its two parts are.


def folder_of(model: str) -> Path:
    return settings().cache_dir / "models" / f"{model.strip('/').replace('/', '--')}.{FORMAT}"


class _SentencePiece:
    """XLM-RoBERTa's tokenizer. The `tokenizers` library needs five times the memory for the same 250,000 pieces."""

    start, end, _unknown = 0, 2, 3

    def __init__(self, folder: Path) -> None:
        from sentencepiece import SentencePieceProcessor

        self._processor = SentencePieceProcessor(str(folder / SENTENCEPIECE))

    def split(self, text: str) -> list[int]:
        # The model numbers pieces one higher than SentencePiece, which gives an unknown one 0.
        return [id + 1 if id else self._unknown for id in self._processor.encode(text)]


class _WordPiece:
    def __init__(self, folder: Path) -> None:
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self.start, self.end = self._tokenizer.encode("").ids

    def split(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids)


def _session(folder: Path, threads: int) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.force_spinning_stop", "1")
    model = folder / "model.onnx"
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"], disabled_optimizers=SLOWER_FUSED)


class LocalEmbedder:
    """Threads that share a batch spin while they wait for each other, so only one text at a time gets several."""

    def __init__(self, name: str) -> None:
        folder = folder_of(name)
        if not folder.exists():
            raise Unavailable("embedder")
        self._threads = ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_THREADS))
        self.name = name
        self._narrow, self._wide_is_taken = _session(folder, 1), threading.Lock()
        self.size: int = self._narrow.get_outputs()[0].shape[-1]
        self._tokenizer = _SentencePiece(folder) if (folder / SENTENCEPIECE).exists() else _WordPiece(folder)
        self._table, self._scales, self._centre = (
            np.asarray(np.load(folder / f"{part}.npy", mmap_mode="r")) for part in ("pieces", "scales", "centre")
        )

    def pieces(self, text: str) -> list[int]:
        return self._tokenizer.split(text)

    def directions(self, pieces: NDArray[np.integer[Any]]) -> Vector:
        return unit(self._table[pieces] * self._scales[pieces] - self._centre)

    @cached_property
    def _wide(self) -> Any:
        return _session(folder_of(self.name), min(os.cpu_count() or 1, MOST_THREADS_A_TEXT))

    def _tokens(self, text: str) -> list[int]:
        return [self._tokenizer.start, *self.pieces(text[:MAX_CHARACTERS])[: MAX_TOKENS - 2], self._tokenizer.end]

    def embed_one(self, text: str) -> Vector:
        wide = self._wide_is_taken.acquire(blocking=False)
        try:
            return unit(self._sum_of_states([self._tokens(text)], wide)[0])
        finally:
            if wide:
                self._wide_is_taken.release()

    def embed(self, texts: Sequence[str]) -> Vector:
        tokens = list(map(self._tokens, texts))
        vectors = np.empty((len(tokens), self.size), np.float32)
        batches = list(_batches_of_like_length(tokens))
        rows = [[tokens[index] for index in batch] for batch in batches]
        sums = self._threads.map(self._sum_of_states, rows) if len(rows) > 1 else map(self._sum_of_states, rows)
        for batch, own in zip(batches, sums, strict=True):
            vectors[batch] = own
        return unit(vectors)

    def _sum_of_states(self, rows: list[list[int]], wide: bool = False) -> Any:
        lengths = np.array([len(row) for row in rows], np.int32)
        mask = np.arange(lengths.max()) < lengths[:, None]
        ids = np.zeros(mask.shape, np.int32)
        ids[mask] = np.concatenate(rows)
        session = self._wide if wide else self._narrow
        (states,) = session.run(None, {"pieces": self._table[ids] * self._scales[ids], "lengths": lengths})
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
