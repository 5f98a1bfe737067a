"""One model's files: its tokenizer, its table of token vectors, and its layers in int8."""

import gzip
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from extraction.learned.inputs import Inputs

WEIGHTS = Path(__file__).with_name("weights")

Floats = NDArray[np.float32]


def unpack(packed: NDArray[np.uint8], scales: Floats) -> Floats:
    """The table has four bits for each number, and a scale for each token."""
    levels = np.concatenate([packed >> 4, packed & 15], axis=1).astype(np.float32)
    return (levels - np.float32(7.5)) * scales[:, None]


class Network:
    def __init__(self, name: str, folder: Path = WEIGHTS) -> None:
        import onnxruntime

        vocabulary = gzip.decompress((folder / f"{name}.tokenizer.json.gz").read_bytes())
        self.inputs = Inputs(Tokenizer.from_buffer(vocabulary))
        with np.load(folder / f"{name}.table.npz") as table:
            self._packed, self._scales = table["packed"], table["scales"]
        options = onnxruntime.SessionOptions()
        # Processes and requests already run side by side; more threads only spin.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(
            str(folder / f"{name}.onnx"), options, providers=["CPUExecutionProvider"]
        )

    def run(self, ids: list[int], **others: Floats) -> Floats:
        """One input at a time: in int8, a result would otherwise depend on its batch."""
        inputs = {"tokens": unpack(self._packed[ids], self._scales[ids]), **others}
        output: Floats = self._session.run(None, {k: v[None] for k, v in inputs.items()})[0][0]
        return output


def softmax(logits: Floats) -> Floats:
    powers = np.exp(logits - logits.max())
    shares: Floats = powers / powers.sum()
    return shares
