"""The networks. Each takes token vectors, since its table is frozen and kept apart."""

import json
import math
import re
from functools import cache
from pathlib import Path

import numpy as np
import torch
from huggingface_hub import snapshot_download
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional

from extraction.learned.inputs import Inputs
from extraction.learned.network import unpack
from extraction.learned.tagger import KINDS
from memory.topics import WIDTH as TOPIC_WIDTH

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
DROPOUT = 0.1 if DEVICE == "cuda" else 0  # On a processor it is slow, and the epochs are few.
VOCABULARY = 30_000
SPAN = 63  # Tokens that are further apart count as this far.


class Base:
    """A published checkpoint, with its vocabulary cut down and its table in four bits."""

    def __init__(self, name: str) -> None:
        wanted = ["config.json", "tokenizer.json", "model.safetensors"]
        folder = Path(
            name if Path(name).is_dir() else snapshot_download(name, allow_patterns=wanted)
        )
        self.config = json.loads((folder / "config.json").read_text())
        weights = load_file(folder / "model.safetensors")
        self.weights = {re.sub(r"^(de)?berta?\.", "", key): weights[key].float() for key in weights}
        table = self.weights.pop("embeddings.word_embeddings.weight").numpy()
        tokenizer = json.loads((folder / "tokenizer.json").read_text())
        if tokenizer["model"]["type"] == "Unigram":
            table = table[_prune(tokenizer)]
        self.tokenizer = json.dumps(tokenizer)
        self.inputs = Inputs(Tokenizer.from_str(self.tokenizer))
        self.inputs.ids = cache(self.inputs.ids)
        self.packed, self.scales = _pack(table)
        self.table = torch.from_numpy(unpack(self.packed, self.scales)).to(DEVICE)

    def batch(self, rows: list[list[int]]) -> tuple[Tensor, Tensor]:
        """Token vectors, and which of them are not padding."""
        ids = np.zeros((len(rows), max(map(len, rows))), np.int64)
        for at, row in enumerate(rows):
            ids[at, : len(row)] = row
        on_device = torch.from_numpy(ids).to(DEVICE)
        return self.table[on_device], on_device != 0


def _prune(tokenizer: dict) -> list[int]:
    """Keeps the commonest pieces and the single letters. Rarer words take shorter pieces."""
    pieces = tokenizer["model"]["vocab"]
    kept = [
        at
        for at, (piece, _) in enumerate(pieces)
        if at < VOCABULARY or (len(piece) == 1 and ord(piece) < 0x2200)
    ]
    tokenizer["model"]["vocab"] = [pieces[at] for at in kept] + [["[MASK]", 0.0]]
    mask = next(token for token in tokenizer["added_tokens"] if token["content"] == "[MASK]")
    kept.append(mask["id"])
    mask["id"] = len(kept) - 1
    return kept


def _pack(table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    scales = (table.std(axis=1) * 0.36 + 1e-8).astype(np.float32)
    high, low = np.split(np.rint(table / scales[:, None] + 7.5).clip(0, 15).astype(np.uint8), 2, 1)
    return high << 4 | low, scales


class _Linear(nn.Linear):
    """While `rounds` is set, its input is rounded as onnxruntime's int8 will round it."""

    rounds = False

    def forward(self, states: Tensor) -> Tensor:
        if self.rounds and self.training:
            plain = states.detach().float()
            low, high = (end(plain, (-2, -1), keepdim=True) for end in (torch.amin, torch.amax))
            step = (high - low) / 255
            states = states + (torch.round(plain / step) * step - plain).to(states.dtype)
        return super().forward(states)


def freeze(network: nn.Module, layers: int) -> None:
    """Leaves the lowest layers as published, which saves two thirds of their time."""
    lowest = ("places", "norm", "second", *(f"layers.{number}." for number in range(layers)))
    for name, parameter in network.named_parameters():
        parameter.requires_grad = not (layers and name.startswith(lowest))


def train_for_int8(network: nn.Module) -> None:
    for module in network.modules():
        if isinstance(module, _Linear):
            module.rounds = True


class _Layer(nn.Module):
    """BERT's, or with `positions`, DeBERTa's. Those are projected once, then learned as such."""

    def __init__(self, base: Base, number: int, positions: Tensor | None = None) -> None:
        super().__init__()

        def part(name: str) -> nn.Module:
            return _loaded(base, f"encoder.layer.{number}.{name}")

        suffix = "" if positions is None else "_proj"
        self.query, self.key, self.value = (
            part(f"attention.self.{name}{suffix}") for name in ("query", "key", "value")
        )
        self.mix, self.mix_norm = part("attention.output.dense"), part("attention.output.LayerNorm")
        self.up, self.down = part("intermediate.dense"), part("output.dense")
        self.norm, self.dropout = part("output.LayerNorm"), nn.Dropout(DROPOUT)
        self.heads = base.config["num_attention_heads"]
        self.width = base.config["hidden_size"] // self.heads
        if positions is not None:
            projected = torch.stack([self.key(positions), self.query(positions)])
            self.positions = nn.Parameter(projected.detach())

    def forward(
        self, states: Tensor, padding: Tensor | None, positions: tuple[Tensor | int, Tensor] | None
    ) -> Tensor:
        query, key, value = (
            self._split(part(states)) for part in (self.query, self.key, self.value)
        )
        scores = query @ key.transpose(2, 3)
        if positions:
            reach, index = positions
            near = self._split(self.positions[:, SPAN - reach : SPAN + reach + 1].float())
            index = index.expand(scores.shape)
            to_position = query @ near[:1].transpose(2, 3)
            from_position = key @ near[1:].transpose(2, 3)
            scores = scores + to_position.gather(3, index)
            scores = scores + from_position.gather(3, index.transpose(2, 3)).transpose(2, 3)
        scores = scores / math.sqrt(self.width * (3 if positions else 1))
        if padding is not None:
            scores = scores.masked_fill(padding, -1e4)
        mixed = (scores.softmax(3, dtype=value.dtype) @ value).transpose(1, 2).flatten(2)
        states = self.mix_norm(states + self.dropout(self.mix(mixed)))
        return self.norm(states + self.dropout(self.down(functional.gelu(self.up(states)))))

    def _split(self, states: Tensor) -> Tensor:
        return states.reshape(states.shape[0], -1, self.heads, self.width).transpose(1, 2)


def _loaded(base: Base, name: str) -> nn.Module:
    weight, bias = base.weights[f"{name}.weight"], base.weights[f"{name}.bias"]
    if weight.dim() == 1:
        module = nn.LayerNorm(len(weight), base.config["layer_norm_eps"])
    else:
        module = _Linear(weight.shape[1], weight.shape[0])
    module.load_state_dict({"weight": weight, "bias": bias})
    return module


def _padding(mask: Tensor | None) -> Tensor | None:
    return None if mask is None else ~mask[:, None, None, :]


class Bert(nn.Module):
    def __init__(self, base: Base) -> None:
        super().__init__()
        places = base.weights["embeddings.position_embeddings.weight"][:512]
        self.places = nn.Parameter(
            places + base.weights["embeddings.token_type_embeddings.weight"][0]
        )
        self.norm = _loaded(base, "embeddings.LayerNorm")
        self.layers = nn.ModuleList(
            _Layer(base, n) for n in range(base.config["num_hidden_layers"])
        )

    def states(self, tokens: Tensor, mask: Tensor | None) -> Tensor:
        states = self.norm(tokens + self.places[: tokens.shape[1]])
        for layer in self.layers:
            states = layer(states, _padding(mask), None)
        return states


class ReaderNetwork(Bert):
    """A logit for each token, the first for the whole. `second` marks those after the question."""

    def __init__(self, base: Base) -> None:
        super().__init__(base)
        types = base.weights["embeddings.token_type_embeddings.weight"]
        self.second = nn.Parameter(types[1] - types[0])
        self.pool, self.answers = _loaded(base, "pooler.dense"), _loaded(base, "classifier")
        self.here = nn.Linear(base.config["hidden_size"], 1)
        nn.init.zeros_(self.here.weight)

    def forward(self, tokens: Tensor, second: Tensor, mask: Tensor | None = None) -> Tensor:
        states = self.states(tokens + second[..., None] * self.second, mask)
        whole = self.answers(self.pool(states[:, :1]).tanh())[..., 0]
        return whole + second * self.here(states)[..., 0] * 4


class TaggerNetwork(Bert):
    """For each token, the kinds' logits and then the topic. A sentence's are its tokens' mean."""

    def __init__(self, base: Base) -> None:
        super().__init__(base)
        width = base.config["hidden_size"]
        self.kinds = nn.Sequential(nn.Linear(width, width), nn.GELU(), nn.Linear(width, len(KINDS)))
        self.topic = nn.Linear(width, TOPIC_WIDTH, bias=False)
        nn.init.orthogonal_(self.topic.weight)

    def heads(self, states: Tensor) -> Tensor:
        return torch.cat([self.kinds(states), self.topic(states)], -1)

    def forward(self, tokens: Tensor, mask: Tensor | None = None) -> Tensor:
        return self.heads(self.states(tokens, mask))


class JudgeNetwork(nn.Module):
    """DeBERTa."""

    def __init__(self, base: Base) -> None:
        super().__init__()
        every = base.weights["encoder.rel_embeddings.weight"]
        near = every[len(every) // 2 - SPAN : len(every) // 2 + SPAN + 1]
        positions = _loaded(base, "encoder.LayerNorm")(near)
        numbers = range(base.config["num_hidden_layers"])
        self.norm = _loaded(base, "embeddings.LayerNorm")
        self.layers = nn.ModuleList(_Layer(base, number, positions) for number in numbers)
        self.pool = _loaded(base, "pooler.dense")
        self.relations = nn.Linear(base.config["hidden_size"], 4)
        # From the checkpoint's contradiction, entailment and neutral.
        with torch.no_grad():
            self.relations.weight.copy_(base.weights["classifier.weight"][[2, 1, 0, 0]] / 2)
            self.relations.bias.copy_(torch.tensor([0.0, 0, -2, 0]))

    def forward(self, tokens: Tensor, mask: Tensor | None = None) -> Tensor:
        places = torch.arange(tokens.shape[1], device=tokens.device)
        reach = places[-1].clamp(max=SPAN) if mask is None else SPAN
        positions = reach, (places[:, None] - places).clamp(-SPAN, SPAN) + reach
        states = self.norm(tokens)
        for layer in self.layers:
            states = layer(states, _padding(mask), positions)
        return self.relations(functional.gelu(self.pool(states[:, :1])))[:, 0]
