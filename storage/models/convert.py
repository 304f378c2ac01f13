"""Fetch a BERT sentence model and turn it into int8 ONNX, without the torch that the usual exporters need."""

import json
import logging
import shutil
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from filelock import FileLock
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

from storage.errors import Failure
from storage.models.local import SENTENCEPIECE, folder_of

FILES = ("config.json", "tokenizer.json", "model.safetensors")


def install(model: str) -> None:
    """Make `model`, a name on Hugging Face or a folder, ready to run. A failure leaves nothing half made."""
    target = folder_of(model)
    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{target}.lock"), tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        if target.exists():
            return
        source = Path(model) if Path(model).is_dir() else _download(model, Path(scratch, "source"))
        built = Path(scratch, "built")
        built.mkdir()
        weights = load_file(source / "model.safetensors")
        _quantize(_graph(json.loads((source / "config.json").read_text()), weights), built / "model.onnx")
        _save_table(weights["embeddings.word_embeddings.weight"], built)
        shutil.copy(source / (SENTENCEPIECE if (source / SENTENCEPIECE).exists() else "tokenizer.json"), built)
        built.rename(target)


def _download(model: str, folder: Path) -> Path:
    from huggingface_hub import constants, hf_hub_download

    constants.HF_HUB_DISABLE_TELEMETRY = True
    for name in FILES:
        hf_hub_download(model, name, local_dir=folder)
    if json.loads((folder / "tokenizer.json").read_bytes())["model"]["type"] == "Unigram":
        hf_hub_download(model, SENTENCEPIECE, local_dir=folder)
    return folder


def _save_table(table: Any, folder: Path) -> None:
    """The word pieces' vectors are most of the model. Kept out of the graph, they can be mapped and shared."""
    scales = np.maximum(np.abs(table).max(axis=1, keepdims=True), 1e-9) / 127
    np.save(folder / "pieces.npy", np.rint(table / scales).astype(np.int8))
    np.save(folder / "scales.npy", scales.astype(np.float32))
    np.save(folder / "centre.npy", table.mean(axis=0, dtype=np.float32))


def _quantize(model: onnx.ModelProto, path: Path) -> None:
    from onnxruntime.quantization import quantize_dynamic

    logging.disable(logging.WARNING)  # It advises a pre-processing step that a fused graph does not need.
    try:
        # Without the reduced range, int8 products overflow on processors that lack VNNI.
        options = {"DefaultTensorType": TensorProto.FLOAT}
        quantize_dynamic(model, path, per_channel=True, reduce_range=True, extra_options=options)
    finally:
        logging.disable(logging.NOTSET)


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        """Add an operator whose inputs are earlier results or arrays, and return the name of its result."""
        names = [source if isinstance(source, str) else self._constant(source) for source in inputs]
        result = f"n{len(self.nodes)}"
        domain = "com.microsoft" if kind in ("Attention", "BiasGelu") else ""
        self.nodes.append(helper.make_node(kind, names, [result], name=result, domain=domain, **attributes))
        return result

    def _constant(self, array: Any) -> str:
        self.constants.append(numpy_helper.from_array(np.ascontiguousarray(array), f"c{len(self.constants)}"))
        return self.constants[-1].name


def _graph(config: dict[str, Any], weights: dict[str, Any]) -> onnx.ModelProto:
    if config["model_type"] != "bert":
        raise Failure("NOT_A_BERT_MODEL")
    graph = _Graph()
    state = _embeddings(graph, _part(weights, "embeddings."), config)
    for layer in range(config["num_hidden_layers"]):
        state = _layer(graph, state, _part(weights, f"encoder.layer.{layer}."), config)
    inputs = [
        helper.make_tensor_value_info("pieces", TensorProto.FLOAT, ["batch", "tokens", config["hidden_size"]]),
        helper.make_tensor_value_info("lengths", TensorProto.INT32, ["batch"]),
    ]
    output = helper.make_tensor_value_info(state, TensorProto.FLOAT, ["batch", "tokens", config["hidden_size"]])
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
    body = helper.make_graph(graph.nodes, "bert", inputs, [output], graph.constants)
    return helper.make_model(body, opset_imports=opsets, ir_version=9)


def _part(weights: dict[str, Any], prefix: str) -> dict[str, Any]:
    return {name.removeprefix(prefix): array for name, array in weights.items() if name.startswith(prefix)}


def _embeddings(graph: _Graph, w: dict[str, Any], config: dict[str, Any]) -> str:
    positions = w["position_embeddings.weight"] + w["token_type_embeddings.weight"][0]
    used = graph.op("Slice", positions, np.array([0]), graph.op("Shape", "pieces", start=1, end=2))
    summed = graph.op("Add", "pieces", used)
    norm = w["LayerNorm.weight"], w["LayerNorm.bias"]
    return graph.op("LayerNormalization", summed, *norm, epsilon=config["layer_norm_eps"])


def _layer(graph: _Graph, state: str, w: dict[str, Any], config: dict[str, Any]) -> str:
    def add_and_norm(name: str, value: str, skipped: str) -> str:
        dense = graph.op("Add", graph.op("MatMul", value, w[f"{name}.dense.weight"].T), w[f"{name}.dense.bias"])
        norm = w[f"{name}.LayerNorm.weight"], w[f"{name}.LayerNorm.bias"]
        return graph.op("LayerNormalization", graph.op("Add", dense, skipped), *norm, epsilon=config["layer_norm_eps"])

    def joined(kind: str) -> Any:
        return np.concatenate([w[f"attention.self.{name}.{kind}"] for name in ("query", "key", "value")]).T

    heads = config["num_attention_heads"]
    attended = graph.op("Attention", state, joined("weight"), joined("bias"), "lengths", num_heads=heads)
    state = add_and_norm("attention.output", attended, state)
    widened = graph.op("MatMul", state, w["intermediate.dense.weight"].T)
    return add_and_norm("output", graph.op("BiasGelu", widened, w["intermediate.dense.bias"]), state)
