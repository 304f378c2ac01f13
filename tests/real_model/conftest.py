"""A real small model under llama.cpp. Its hub page has safetensors, which are converted once and cached."""

import json
import subprocess
from contextlib import suppress
from pathlib import Path

import gguf
import httpx
import ml_dtypes  # noqa: F401 - it teaches NumPy the bfloat16 of the weights
import numpy as np
import pytest
from huggingface_hub import snapshot_download
from safetensors import safe_open

from keepbook.stack import packages
from keepbook.stack.home import Home
from storage.settings import settings
from tests.support.waiting import eventually

MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
MOST_TOKENS = 200
Q8 = gguf.GGMLQuantizationType.Q8_0


def _describe(writer, config):
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def _add_tokenizer(writer, folder):
    tokenizer = json.loads((folder / "tokenizer.json").read_text("utf-8"))
    tokens = sorted(tokenizer["model"]["vocab"], key=tokenizer["model"]["vocab"].get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if t in special else gguf.TokenType.NORMAL for t in tokens])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)


def _add_weights(writer, folder, config):
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    with safe_open(folder / "model.safetensors", "numpy") as weights:
        for name in weights.offset_keys():
            values, ours = weights.get_tensor(name).astype(np.float32), names.get_name(name, try_suffixes=[".weight"])
            if name.endswith(("q_proj.weight", "k_proj.weight")):  # llama.cpp rotates neighbours, not halves.
                halves = values.reshape(config["num_attention_heads"], 2, -1, values.shape[1])
                values = halves.swapaxes(1, 2).reshape(values.shape)
            if values.ndim == 1:
                writer.add_tensor(ours, values)
            else:
                writer.add_tensor(ours, gguf.quantize(values, Q8), raw_dtype=Q8)


def converted():
    path = settings().cache_dir / "language" / f"{MODEL.rpartition('/')[2]}.q8_0.gguf"
    if not path.exists():
        folder = Path(snapshot_download(MODEL, allow_patterns=["*.json", "model.safetensors"], ignore_patterns="*/*"))
        config = json.loads((folder / "config.json").read_text())
        path.parent.mkdir(parents=True, exist_ok=True)
        writer = gguf.GGUFWriter(path.with_suffix(".part"), "llama")
        _describe(writer, config)
        _add_tokenizer(writer, folder)
        _add_weights(writer, folder, config)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
        writer.close()
        path.with_suffix(".part").rename(path)
    return path


@pytest.fixture(scope="session")
def llama(tmp_path_factory):
    program = packages.install("llama.cpp", "llama.cpp * cpu*") / "bin" / "llama-server"
    home = Home(tmp_path_factory.mktemp("llama"))
    port = home.port("llama")
    options = ["--host", "127.0.0.1", "--port", port, "--ctx-size", 4096, "--parallel", 1, "--predict", MOST_TOKENS]
    command = [program, "--model", converted(), "--no-webui", *map(str, options)]
    with (home.path / "llama.log").open("w") as log, subprocess.Popen(command, stdout=log, stderr=log) as server:

        def is_ready():
            assert server.poll() is None, f"llama-server stopped. See {log.name}"
            with suppress(httpx.TransportError):
                return httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success
            return False

        try:
            eventually(is_ready, seconds=300)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.terminate()


@pytest.fixture
def real_model(llama, configure_agents):
    configure_agents(llm_model=MODEL, llm_url=llama, llm_timeout_seconds=600, agent_max_seconds=1200)
