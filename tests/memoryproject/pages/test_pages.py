"""The memory pages, through Django's test client."""

import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import override_settings
from django.test.utils import CaptureQueriesContext

from accounts.models import Tenant
from accounts.principal import Trust
from memoryproject.operations.browse.graph import neighbours
from memoryproject.pages.display.formatting import SIGNALS
from memoryproject.pages.display.text import said
from retrieval.ranking.scoring import WEIGHTS
from tests.memoryproject.pages.reading import entity_id, fact_id, link, text_of
from tests.support.browser import client_of
from tests.support.cast import Caller

SCRIPT = "<script>alert(1)</script>"
ALWAYS = "as_of_left=2000-01-01&as_of_right=2999-01-01"
# How many SQL queries each page takes, signing in included.
QUERIES = {
    "": 40,
    "search": 21,
    "library": 21,
    "library?kind=files": 20,
    "library/{episode}": 17,
    "library/file/{imported}": 16,
    "library/archive?thread_of={episode}": 20,
    "library/restore?file_of={imported}": 16,
    "library/erase?thread_of={episode}": 25,
    "users": 9,
    "users/erase?user_id=ann": 18,
    "{fact}/successors": 3,
    "{entity}/merge?entity_id={other_entity}": 57,
    "{fact}": 32,
    "{fact}/erase": 50,
    "{episode}": 22,
    "{entity}": 20,
    "{entity}/namesakes?name=o": 10,
    f"changes?{ALWAYS}": 22,
    f"changes?{ALWAYS}&time_axis=valid": 20,
    f"changes.csv?{ALWAYS}": 17,
    "graph": 19,
    "graph?from=Maria": 29,
    "graph?from=Nokia&to=Siemens": 39,
    "graph/{entity}": 15,
    "graph/{triple}": 12,
    "review": 21,
    "review/lessons": 13,
    "upkeep": 15,
    "upload": 14,
    "upload/progress": 7,
}


def tell_a_story(caller, **origin):
    """Returns an id of each kind."""
    first = caller.remember(f"Maria Lopez works at Siemens. {SCRIPT}", t_ref="2020-01-01", **origin)
    caller.remember("Maria Lopez joined Nokia.", t_ref="2023-01-01", **origin)
    caller.remember("Tom Baker works at Nokia.")
    for user in ("ann", SCRIPT):
        caller.ingest("It snowed.", user_id=user)
    for city in ("Oslo", "Lisbon"):
        caller.remember(f"Maria Lopez lives in {city}.", t_ref="2021-01-01")
    maria = entity_id(caller, "Maria")
    edges = neighbours(caller.principal, {"entity_id": maria})["result"]["edges"]
    file = SimpleUploadedFile(f"{SCRIPT[:8]}.jsonl", b'{"content": "It rained.", "thread": "t"}')
    listed = client_of(caller).post("/memory/upload", {"file": file})
    return {
        "imported": link(client_of(caller).get(link(listed, "See it")), "&lt;")[-32:],
        "other_entity": entity_id(caller, "Tom"),
        "fact": first["facts"][0]["fact_id"],
        "episode": first["episode_id"],
        "entity": maria,
        "triple": edges[0]["triple_id"],
    }


@pytest.fixture(scope="module")
def story(database):
    caller = Caller.of_new_tenant()
    labels = dict.fromkeys(("project", "thread", "speaker", "source_type"), SCRIPT)
    return caller, tell_a_story(caller, **labels, policy_tags=[SCRIPT])


def queries_of(client, address):
    with CaptureQueriesContext(connection) as queries:
        assert client.get(f"/memory/{address}").status_code == 200
    return len(queries)


def test_each_page_takes_a_fixed_number_of_queries(owner):
    ids = tell_a_story(owner, thread="chat")

    def counts():
        client = client_of(owner)
        client.get("/memory/")  # A session's first request writes to it.
        return {address: queries_of(client, address.format(**ids)) for address in QUERIES}

    assert counts() == QUERIES
    for town in ("Graz", "Porto"):
        lines = (f"{name} lives in {town}." for name in ("Ann Lee", "Bo Chen", "Cy Young"))
        owner.remember(" ".join(lines) + f" Maria Lopez met Ann Lee in {town}.", t_ref="2022-01-01")
    assert counts() == QUERIES


def test_a_search_adds_a_fixed_number_of_queries_to_a_recall(story):
    caller, client = story[0], client_of(story[0])
    client.get("/memory/search?query=Maria")
    with CaptureQueriesContext(connection) as queries:
        caller.recall("Maria", budget=10, view_mode="ranked")
    recalling = len(queries)
    assert queries_of(client, "search?query=Maria") == recalling + 22


def test_stored_markup_is_escaped_on_every_page(story):
    caller, ids = story
    client = client_of(caller)
    addresses = [*QUERIES, f"search?query={SCRIPT}&project={SCRIPT}", f"graph?from={SCRIPT}"]
    pages = [client.get(f"/memory/{at.format(**ids)}").text for at in addresses if ".csv" not in at]
    assert not [page for page in pages if SCRIPT in page]
    assert sum("&lt;script&gt;alert" in page for page in pages) >= 9


def test_strangers_see_nothing(story, outsider):
    _, ids = story
    anonymous, other = client_of(), client_of(outsider)
    for address in QUERIES:
        path = f"/memory/{address.format(**ids)}"
        assert anonymous.get(path).url.startswith("/account/login/")
        response = other.get(path)
        assert response.status_code == (404 if address.endswith(("}", "}/erase", "=ann")) else 200)
        assert "Lopez" not in response.text
    assert other.post(f"/memory/{ids['fact']}/invalidate", {"reason": "No."}).status_code == 404


def test_a_change_needs_a_post_with_the_token(story):
    caller, ids = story
    client, path = client_of(caller, enforce_csrf_checks=True), f"/memory/{ids['fact']}/invalidate"
    assert client.get(path, {"reason": "No."}).status_code == 405
    assert client.post(path, {"reason": "No."}).status_code == 403


@pytest.mark.parametrize(
    ("address", "hint"),
    [
        ("", "memory_mcp init"),
        ("search", "Upload a file or write a note"),
        ("library", "Upload a file or write a note"),
        ("graph", "Add something"),
        ("changes", "add something"),
        ("review", "the question comes here"),
    ],
)
def test_an_empty_memory_says_how_to_begin(owner, address, hint):
    assert hint in text_of(client_of(owner).get(f"/memory/{address}"))


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        ("search?query=a&valid_at=soon", "True on: 'soon' is not"),
        ("search?query=a&known_at_time=10:00", "Known on: needs a date"),
        ("library?offset=-1", "The page: must be"),
        ("library/archive", "Choose one conversation, file or project"),
        ("changes?time_axis=sideways", "The kind of time: must be"),
        ("changes?as_of_left=2024-07-01&as_of_right=2024-01-01", "The range runs backwards"),
        ("graph?from=%00", "Name: holds a NUL"),
        (f"claim:{'0' * 24}", "The address: must be"),
    ],
)
def test_a_bad_address_names_its_cause(story, address, cause):
    response = client_of(story[0]).get(f"/memory/{address}")
    assert (response.status_code, cause in text_of(response)) == (400, True)


def test_no_page_uses_the_words_that_are_for_programs(story):
    caller, ids = story
    client, missing = client_of(caller), f"fact:{'0' * 24}"
    for address in [*QUERIES, "search?query=Maria", missing, f"library/{ids['fact']}"]:
        if ".csv" not in address:
            shown = text_of(client.get(f"/memory/{address.format(**ids)}"))
            words = re.findall(
                r"(?i)\b(?:episode|entit|invalidat|operator|\w+_id\b)(?!:[0-9a-f])", shown
            )
            assert not words, address


def test_the_furthest_dates_can_be_drawn(owner):
    for town, start in (("Oslo", "0002-01-02"), ("Graz", "9998-12-30")):
        claim = {"subject": "Ann", "predicate": "home", "value": town, "valid_from": start}
        fact = fact_id(owner, f"Ann is in {town}.", claims=[claim])
    assert "30 Dec 9998" in text_of(client_of(owner).get(f"/memory/{fact}"))


def test_times_are_read_and_shown_in_the_tenants_zone(owner):
    fact = fact_id(owner, "The ferry left.", t_ref="2024-03-01T20:00:00Z")
    Tenant.objects.filter(pk=owner.principal.tenant_id).update(time_zone="Asia/Tokyo")
    client = client_of(owner)
    assert "2 Mar 2024, 05:00" in text_of(client.get(f"/memory/{fact}"))
    for day, time, is_found in [
        ("2024-03-02", "04:59", False),
        ("2024-03-02", "05:00", True),
        ("2024-03-01", "", False),
        ("2024-03-02", "", True),
    ]:
        asked = {"query": "ferry", "valid_at": day, "valid_at_time": time}
        response = client.get("/memory/search", asked)
        assert ("ferry left" in text_of(response)) is is_found
        assert re.findall(r'name="valid_at\w*" value="(.*?)"', response.text) == [day, time]


def test_a_search_marks_its_words_and_shows_rows_as_rows(owner):
    owner.ingest("Name | Price\n--- | ---\nKiln <i> | 900\nClay | 4", project="pottery")
    owner.ingest("The kilns & 陶器 are cooling.")
    found = client_of(owner).get("/memory/search?query=the kiln 陶器").text
    assert "The <mark>kilns</mark> &amp; <mark>陶</mark><mark>器</mark> are" in found
    assert "<th>Price</th></tr></thead><tbody><tr><td><mark>Kiln</mark> &lt;i&gt;</td>" in found
    assert found.count('<span class="badge current">') == 2
    assert re.findall('<option value="(.*?)"', found) == ["", "pottery"]


@pytest.mark.parametrize(
    ("stored", "shown"),
    [
        ("Run `a <b>` **right now**.", "Run <code>a &lt;b&gt;</code> <b>right now</b>."),
        ("`**kept**`", "<code>**kept**</code>"),
        *((same, same) for same in ("f(**a, **b)", "src/**/x/**", "2 ** 3 ** 4", "```sh", "{0}")),
    ],
)
def test_only_code_and_bold_lose_their_marks(stored, shown):
    assert said(stored) == shown


def test_a_long_section_of_the_home_page_is_folded_and_whole(owner):
    notes = [f"Note number {n} is here." for n in range(9)]
    for note in notes:
        owner.call("pin_fact", fact_id=fact_id(owner, note))
    known = client_of(owner).get("/memory/").text.partition("<aside>")[0]
    first, rest = (re.findall(r">(Note .*?)</a>", part) for part in known.split("Show all 9"))
    assert (len(first), sorted(first + rest)) == (5, notes)


@pytest.mark.parametrize("axis", ["valid", "ingested"])
def test_changes_has_what_both_began_and_ended_in_the_range(owner, axis):
    old = fact_id(owner, "Dana works at Acme.", t_ref="2024-01-15")
    owner.remember("Dana joined Globex.", t_ref="2024-06-01")
    wrong = fact_id(owner, "The gate is green.", t_ref="2024-02-01")
    owner.call("invalidate", fact_id=wrong, reason="Repainted.", t_invalid="2024-07-31T12:00")
    client, end = client_of(owner), "2024-07-31" if axis == "valid" else ""
    client.post("/memory/upkeep/archive", {"target_ids": old})
    address = f"/memory/changes?as_of_left=2024-01-01&as_of_right={end}&time_axis={axis}"
    assert "New 3 Replaced 1 Ended 1 Ended," in text_of(client.get(address))
    replaced = text_of(client.get(f"{address}&change=changed"))
    assert re.search("Replaced, .* Dana works at Acme. .* By Dana joined Globex.", replaced)
    client.post(f"/memory/{wrong}/reinstate")
    after = "Ended 0 Replaced," if axis == "valid" else "Ended 1 True again 1 True again,"
    assert after in text_of(client.get(address))


def test_two_choices_never_have_one_label(owner):
    for end in "ab":
        url = f"https://example.test/a/very/long/path/that/ends/in/{end}"
        claim = {"subject": "The site", "predicate": "url", "value": url, "exclusive": True}
        owner.remember(f"The site is at {url}", claims=[claim], t_ref="2020-01-01")
    labels = re.findall('name="decision".*?>(.*?)<', client_of(owner).get("/memory/review").text)
    assert labels == ["Keep the first", "Keep the second", "Both are true"]


def test_a_project_narrows_the_latest(owner):
    for project in ("gate", "roof"):
        owner.ingest(f"The {project} is green.", project=project)
    listed = client_of(owner).get("/memory/search?project=gate").text
    assert ("The gate" in listed, "The roof" in listed) == (True, False)


def test_a_long_list_is_paged(owner):
    episode = owner.ingest(" ".join(f"Note number {n} is here." for n in range(30)))
    client = client_of(owner)
    first = client.get(f"/memory/{episode}").text
    (address,) = re.findall(r'rel="next" href="(.*?)"', first)
    second = client.get(f"/memory/{episode}{address}").text
    assert ["number 29" in page for page in (first, second)] == [False, True]
    assert 'rel="next"' not in second


def test_a_correction_replaces_words_that_were_never_true(owner):
    wrong = fact_id(owner, "I live in Olso.", speaker="Ann Lee", project="p", t_ref="2020-01-01")
    response = client_of(owner).post(f"/memory/{wrong}/correct", {"content": "I live in Oslo."})
    (item,) = owner.recall("live", valid_at="2021-01-01")
    assert response.url == f"/m/{owner.membership.tenant.slug}/memory/{item['source_episode']}"
    seen = [item[field] for field in ("content", "speaker", "project", "trust")]
    assert seen == ["I live in Oslo.", "Ann Lee", "p", Trust.OPERATOR.label]


def test_a_dated_correction_keeps_the_past_and_the_heading(owner):
    old = fact_id(owner, "# Boiler\n\n## Service\n\nPressure: 2 bar", t_ref="2020-01-01")
    correction = {"content": "Pressure: 3 bar", "since": "2024-01-01T00:00"}
    client_of(owner).post(f"/memory/{old}/correct", correction)
    assert owner.contents("pressure") == ["Boiler > Service\nPressure: 3 bar"]
    assert owner.contents("pressure", valid_at="2022-01-01") == [
        "Boiler > Service\nPressure: 2 bar"
    ]


@pytest.mark.parametrize("content", ["", "The gate is  green."])
def test_a_refused_correction_changes_nothing(owner, content):
    fact = fact_id(owner, "The gate is green.")
    response = client_of(owner).post(f"/memory/{fact}/correct", {"content": content})
    assert response.status_code == 400
    assert owner.contents("gate") == ["The gate is green."]


@pytest.mark.parametrize(("never", "held"), [("", True), ("2020-01-01T00:00:00Z", False)])
def test_invalidating_ends_a_fact_or_says_that_it_never_held(owner, never, held):
    fact = fact_id(owner, "The gate is green.", t_ref="2020-01-01")
    form = {"reason": "It is blue.", "never_true": never}
    response = client_of(owner).post(f"/memory/{fact}/invalidate", form, follow=True)
    assert "It is blue." in response.text
    assert owner.contents("gate") == []
    assert bool(owner.contents("gate", valid_at="2021-01-01")) is held


def test_erasing_shows_what_would_go_and_needs_a_recent_sign_in(owner):
    path = f"/memory/{fact_id(owner, 'The gate is green. The roof is red.')}/erase"
    assert "This removes 1 fact" in text_of(client_of(owner).get(path))
    assert client_of(owner, minutes_ago=600).post(path).url.startswith("/account/again/")
    assert owner.contents("gate") == ["The gate is green. The roof is red."]
    client_of(owner).post(path)
    assert owner.contents("gate roof") == ["The roof is red."]


@pytest.mark.parametrize(("choice", "left"), [("", ["The gate is green."]), ("?whole", [])])
def test_erasing_one_revision_or_all(owner, choice, left):
    for colour in ("green", "blue"):
        episode = owner.ingest(f"The gate is {colour}.", source_id="gate")
    client_of(owner).post(f"/memory/{episode}/erase{choice}")
    assert owner.contents("gate") == left


def test_an_agents_wish_to_end_a_persons_note_waits_in_the_queue(owner):
    client = client_of(owner)
    client.post("/memory/upload/note", {"content": "The gate is green."})
    owner.call("invalidate", fact_id=owner.recall("gate")[0]["fact_id"], reason="It looks blue.")
    queue = client.get("/memory/review").text
    assert "It looks blue." in queue
    client.post(re.search(r'hx-post="(.*?)"', queue)[1], {"decision": "accept"})
    assert owner.contents("gate") == []


@override_settings(PUBLIC_BASE_URL="https://memory.example.test")
def test_the_address_for_clients_is_the_public_one(owner):
    for client, address in ((client_of(), "/"), (client_of(owner), "/memory/")):
        assert "https://memory.example.test/mcp" in client.get(address).text


@pytest.mark.parametrize(("form", "kept"), [({"lesson": "Migrate first."}, 1), ({"dismiss": 1}, 0)])
def test_a_repeated_lesson_is_promoted_or_dismissed(owner, form, kept):
    for thread in "abc":
        owner.remember("Lesson learned: always run the migrations before deploying.", thread=thread)
    client = client_of(owner)
    address = re.search(r'hx-post="(.*?)"', client.get("/memory/review/lessons").text)[1]
    assert "No lesson has repeated" in client.post(address, form, follow=True).text
    assert owner.contents("migrate first").count("Migrate first.") == kept


def test_an_unreadable_upload_is_refused_by_name(owner):
    response = client_of(owner).post("/memory/upload", {"file": SimpleUploadedFile("a.txt", b"")})
    assert (response.status_code, "a.txt" in response.text) == (400, True)


def test_every_signal_has_words():
    assert WEIGHTS.keys() <= SIGNALS.keys()
