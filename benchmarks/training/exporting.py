"""Writes a network as the files that `extraction.learned.network` reads."""

import gzip
import tempfile
from pathlib import Path

import numpy as np
import torch
from onnxruntime.quantization import quantize_dynamic

from benchmarks.training.networks import Base, ReaderNetwork


def export(base: Base, network: torch.nn.Module, name: str, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{name}.tokenizer.json.gz").write_bytes(
        gzip.compress(base.tokenizer.encode(), mtime=0)
    )
    np.savez_compressed(folder / f"{name}.table.npz", packed=base.packed, scales=base.scales)
    for label, weight in network.named_parameters():
        if label.endswith("positions"):
            weight.data = weight.data.half()
    inputs = {"tokens": base.table[None, :20].cpu()}
    if isinstance(network, ReaderNetwork):
        inputs["second"] = torch.ones(1, 20)
    with tempfile.TemporaryDirectory() as scratch:
        whole = Path(scratch, "whole.onnx")
        torch.onnx.export(
            network.cpu().eval(),
            tuple(inputs.values()),
            whole,
            input_names=list(inputs),
            dynamic_axes={name: {1: "length"} for name in inputs},
            opset_version=17,
            dynamo=False,
        )
        # With seven bits, processors that lack VNNI cannot overflow, and so agree with the rest.
        quantize_dynamic(
            whole,
            folder / f"{name}.onnx",
            op_types_to_quantize=["MatMul"],
            per_channel=True,
            reduce_range=True,
        )
