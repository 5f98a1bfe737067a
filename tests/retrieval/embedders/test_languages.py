import runpy

import pytest

from memoryproject.client.doctor import languages
from memoryproject.operations.jobs.reembed import reembed
from memoryproject.settings import embeddings
from retrieval.language import shows_english
from tests.retrieval.embedders.stand_in import restarted_with

NOTES = (
    "Mi hermana trabaja en un hospital de Valencia.",
    "Die Katze muss jeden Abend ihre Tablette bekommen.",
    "Le loyer est de neuf cents euros par mois.",
    "我们的航班星期五早上起飞。",
    "The staging database is rebuilt every night.",
)


@pytest.fixture
def polyglot(owner):
    for note in NOTES:
        owner.ingest(note)
    owner.catch_up()
    return owner


def test_doctor_suggests_the_multilingual_model_only_where_it_would_help(polyglot, outsider):
    outsider.remember("We met at the café. It rained. Nobody minded. The bus was late. We walked.")
    assert not languages.check([outsider.membership.tenant])
    finding = languages.check([polyglot.membership.tenant])["language"]
    assert "80%" in finding.detail
    assert f"EMBEDDINGS_MODEL={languages.MULTILINGUAL}" in finding.mend


def test_a_few_words_are_not_taken_for_english():
    texts = ("Pinguine im Eis", "Wo ist the Office?", "penguins ice", "penguins on the ice")
    assert [text for text in texts if shows_english(text)] == ["penguins on the ice"]


def test_one_setting_finds_meaning_across_languages(polyglot, monkeypatch, models_extra):
    monkeypatch.setenv("EMBEDDINGS_MODEL", languages.MULTILINGUAL)
    settings = runpy.run_path(embeddings.__file__)
    log = " ".join(f"GET /v{n}/k{n}x gave {n * 13}," for n in range(20))
    with restarted_with(**{name: settings[name] for name in settings if name.isupper()}):
        reembed(polyglot.principal)
        polyglot.remember(f"{log} and penguins waddle over the ice of Antarctica in winter.")
        verdicts = []
        for query, note in (
            ("Wo arbeitet meine Schwester?", 0),
            ("When does the cat get her medicine?", 1),
            ("Сколько стоит аренда квартиры?", 2),
            ("¿Cuándo sale nuestro vuelo?", 3),
        ):
            context = polyglot.call("assemble_context", query=query)
            assert context["result"][0]["content"] == NOTES[note]
            verdicts.append(context["evidence"])
        assert verdicts.count("found") >= 3
        assert (
            polyglot.call("assemble_context", query="Wer ist mein Zahnarzt?")["evidence"] != "found"
        )
        assert polyglot.contents("Pinguine im Eis")[0].startswith("GET")
    assert not languages.check([polyglot.membership.tenant])
