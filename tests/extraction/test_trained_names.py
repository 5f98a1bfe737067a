"""The real libraries, on tiny checkpoints that are taught a few words here."""

import random
import runpy
from importlib.util import find_spec
from itertools import cycle

import pytest
from django.test import override_settings

from accounts.errors import Invalid, Misconfigured
from extraction import names
from retrieval.lazy_model import ModelUnavailable

TYPES = {"noor": "person", "piet": "person", "ramen": "dish", "borscht": "dish"}
FILLERS = ["we", "saw", "then", "ate", "and"]
SPECIAL = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
VOCABULARY = [*SPECIAL, *FILLERS, *TYPES, "person", "dish"]
LONG_TEXT = "we saw noor and then ate ramen and " * 12 + "piet"
NAMES_IN_IT = ["noor", "ramen"] * 12 + ["piet"]

needs_models = pytest.mark.usefixtures("models_extra")


def found(text, labels=()):
    return [(text[start:end], type) for start, end, type in names.find([text], labels)[0]]


def tiny_bert(folder, **options):
    """Saves a tokenizer in `folder`, and returns the configuration of a model to go with it."""
    import torch
    from transformers import BertConfig, BertTokenizer

    torch.manual_seed(0)
    torch.set_num_threads(1)
    BertTokenizer(vocab={word: n for n, word in enumerate(VOCABULARY)}).save_pretrained(folder)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "max_position_embeddings": 32}
    return BertConfig(
        vocab_size=len(VOCABULARY), num_hidden_layers=1, num_attention_heads=1, **sizes, **options
    )


def teach(model, batch_of):
    import torch

    chance, optimiser = random.Random(0), torch.optim.Adam(model.parameters(), lr=0.005)
    for _ in range(80):
        length = chance.randint(3, 16)
        sentences = [chance.choices([*FILLERS, *TYPES], k=length) for _ in range(8)]
        optimiser.zero_grad()
        model(**batch_of(sentences)).loss.backward()
        optimiser.step()


@pytest.fixture(scope="module")
def gliner(tmp_path_factory):
    """It learns which words are names, and calls them whatever it is asked for."""
    from gliner import GLiNER

    backbone, folder = (str(tmp_path_factory.mktemp(name)) for name in ("backbone", "zero-shot"))
    tiny_bert(backbone).save_pretrained(backbone)
    config = {"model_name": backbone, "hidden_size": 32, "max_width": 2, "max_len": 16}
    model = GLiNER.from_config(config | {"dropout": 0}, backbone_from_pretrained=False)
    collate = model.data_collator_class(
        model.config, data_processor=model.data_processor, prepare_labels=True
    )

    def batch_of(sentences):
        label = next(labels)
        marked = [[(n, n, label) for n, word in enumerate(s) if word in TYPES] for s in sentences]
        examples = [{"tokenized_text": s, "ner": m} for s, m in zip(sentences, marked, strict=True)]
        return collate(examples, entity_types=[[label]] * len(examples))

    labels = cycle(["person", "dish"])
    teach(model.train(), batch_of)
    model.save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def classifier(tmp_path_factory):
    import torch
    from transformers import BertForTokenClassification

    folder, tags = str(tmp_path_factory.mktemp("tagger")), ["O", "B-PER", "B-DISH"]
    model = BertForTokenClassification(tiny_bert(folder, id2label=dict(enumerate(tags))))
    tag_of = {word: 1 if type == "person" else 2 for word, type in TYPES.items()}

    def batch_of(sentences):
        return {
            "input_ids": torch.tensor([[VOCABULARY.index(word) for word in s] for s in sentences]),
            "labels": torch.tensor([[tag_of.get(word, 0) for word in s] for s in sentences]),
        }

    teach(model, batch_of)
    model.save_pretrained(folder)
    return folder


@needs_models
def test_gliner_looks_for_the_configured_labels_or_the_callers(gliner):
    with override_settings(NER_EXTRACTOR=gliner, NER_LABELS=["person"]):
        assert found("then noor ate") == [("noor", "person")]
        assert found("then we ate ramen", ["Dish"]) == [("ramen", "dish")]
        assert names.find(["", "we ate"]) == [[], []]


@needs_models
def test_gliner_reads_a_long_text_in_windows(gliner):
    with override_settings(NER_EXTRACTOR=gliner, NER_LABELS=["person"]):
        assert [name for name, _ in found(LONG_TEXT)] == NAMES_IN_IT


@needs_models
def test_a_token_classifier_reads_past_its_length_and_refuses_labels(classifier):
    with override_settings(NER_EXTRACTOR=classifier):
        assert found(LONG_TEXT) == [(name, TYPES[name]) for name in NAMES_IN_IT]
        with pytest.raises(Invalid, match="zero_shot_labels"):
            found("we ate ramen", ["dish"])


@needs_models
@pytest.mark.parametrize("model", ["gliner", "classifier"])
def test_names_below_the_threshold_are_left_out(model, request):
    chosen = {"NER_EXTRACTOR": request.getfixturevalue(model), "NER_LABELS": ["person"]}
    with override_settings(**chosen, NER_THRESHOLD=1):
        assert found("we saw noor") == []
    with override_settings(**chosen):
        assert found("we saw noor") == [("noor", "person")]


@needs_models
def test_a_model_that_was_never_taught_names_is_refused(tmp_path):
    from transformers import BertModel

    BertModel(tiny_bert(tmp_path)).save_pretrained(tmp_path)
    refusal = pytest.raises(ModelUnavailable, match="not trained to classify")
    with override_settings(NER_EXTRACTOR=str(tmp_path)), refusal:
        found("we saw Noor")


def test_a_missing_model_is_an_error_and_not_a_downgrade(tmp_path):
    refusal = pytest.raises(ModelUnavailable, match="absent could not be loaded")
    with override_settings(NER_EXTRACTOR=str(tmp_path / "absent")), refusal:
        found("We saw Noor.")


def test_the_setting_is_checked_at_start(monkeypatch):
    def read(value):
        monkeypatch.setenv("NER_EXTRACTOR", value)
        return runpy.run_path(find_spec("memoryproject.settings.entities").origin)["NER_EXTRACTOR"]

    assert read("GLiNER") == "urchade/gliner_multi-v2.1"
    with pytest.raises(Misconfigured, match="NER_EXTRACTOR: must be rules, gliner"):
        read("spacey")
