"""A memory that has been through most of what can happen to one, and ways to look at it."""

import io

from memory import tables
from memoryproject.operations.erasure.export import export
from memoryproject.operations.imports.paths import import_paths
from retrieval.upkeep import usage

QUESTIONS = [
    "Where does Ida live?",
    "Who employs Omar Haddad?",
    "ferry",
    "kiln",
    "Where do I live?",
]


def live(caller):
    """Returns a snapshot from after each step."""
    snapshots = []

    def step(content, **arguments):
        extracted = caller.remember(content, **arguments)
        snapshots.append(caller.snapshot())
        return extracted

    step("Ida lives in Oslo.", t_ref="2020-01-01", project="home", policy_tags=["family"])
    step("Ida moved to Bergen.", t_ref="2022-01-01", project="home", policy_tags=["family"])
    step("Omar Haddad works at Northwind.", t_ref="2023-01-01", thread="a")
    step("Omar Haddad works at Contoso.", t_ref="2023-01-01", thread="b")
    step("I live in Lyon.", t_ref="2021-01-01")
    (ferry,) = step('The ferry runs hourly \\ "on time"\t⛴.', t_ref="2020-01-01")["facts"]
    caller.call("invalidate", fact_id=ferry["fact_id"], reason="new timetable")
    step("The kiln is hot.", source_id="kiln")
    step("The kiln is hot. The glaze is blue.", source_id="kiln")
    caller.call("resolve", entity_type="person", canonical_name="Omar Haddad", aliases=["Omi"])
    caller.recall("kiln")
    usage.flush()
    return [*snapshots, caller.snapshot()]


def answers(caller, snapshots):
    """Every field of every item but its score, at each snapshot."""
    return [
        sorted(
            (item | {"relevance": None} for item in caller.recall(question, budget=20, **snapshot)),
            key=lambda item: item["fact_id"],
        )
        for snapshot in snapshots
        for question in QUESTIONS
    ]


def rows(caller):
    """By table, all of the tenant's rows."""
    with caller.scope():
        return {
            table._meta.label: sorted(map(repr, table.objects.values_list()))
            for table in tables.tables()
        }


def exported(caller):
    return io.BytesIO(b"".join(export(caller.principal)))


def imported(caller, path, text=None):
    if text is not None:
        path.write_text(text)
    return import_paths(caller.principal, [path], lambda path, count: None)
