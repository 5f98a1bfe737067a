def test_the_quote_is_the_exact_span_of_its_source(owner):
    content = "# Café ☕\nIt opens at six. The terrace\nis heated."
    episode = owner.ingest(content, source_id="guide", speaker="Ann", t_ref="2025-05-01")
    (explained,) = owner.call("explain", context_items=owner.recall("terrace"))["result"]
    span = explained["span"]
    assert explained["quote"] == content[span["start"] : span["end"]] == "The terrace\nis heated."
    assert explained["source"]["source_id"] == "guide"
    assert explained["t_valid"] == "2025-05-01T00:00:00Z"
    assert explained["history"][0]["known_from"] == explained["t_ingested"]
    assert [(s["episode_id"], s["episode_content"]) for s in explained["all_sources"]] == [
        (episode, content)
    ]


def test_a_long_source_is_cut_around_the_quote_unless_asked_for(owner):
    content = "Nothing here. " * 200 + "The sextant is in the attic."
    owner.ingest(content)
    items = owner.recall("sextant")[:1]
    short, whole = (
        owner.call("explain", context_items=items, compact=compact)["result"][0]["all_sources"][0]
        for compact in (True, False)
    )
    assert short["truncated"]
    assert short["episode_content"].endswith("in the attic.")
    assert whole["episode_content"] == content


def linked(caller, item):
    (explained,) = caller.call("explain", context_items=[item])["result"]
    sources = [s for s in explained["all_sources"] if s["relationship"] == "linked"]
    return [(source["episode_content"], source["entity_path"]) for source in sources]


def test_other_sources_are_linked_through_the_entities_that_they_share(owner):
    stored = owner.remember("Noor signed with Halden. Halden pays monthly.")
    owner.remember("We audited Halden. We fined Halden.")
    owner.remember("We audited Kestrel.")
    (retracted,) = owner.remember("We hired Noor.")["facts"]
    owner.call("invalidate", fact_id=retracted["fact_id"], reason="never happened")
    expected = [("We audited Halden. We fined Halden.", ["Halden"])]
    assert linked(owner, stored["facts"][0]["fact_id"]) == expected
    assert linked(owner, stored["episode_id"]) == expected


def test_a_source_that_the_key_may_not_read_is_not_linked(owner):
    episode = owner.remember("Noor signed with Halden.", project="web")["episode_id"]
    owner.remember("We may sue Halden.", project="web", policy_tags=["legal"])
    assert len(linked(owner, episode)) == 1
    assert linked(owner.but(projects={"web"}, tags=set()), episode) == []


def test_links_stay_within_the_project(owner):
    said = {"ann": "Helen Marsh treats my asthma.", "bob": "We hired Helen Marsh."}
    said[None] = "We thanked Helen Marsh."
    for project, text in said.items():
        owner.remember(text, project=project)
    for project, text in said.items():
        stored = owner.remember("I had lunch with Helen Marsh.", project=project)
        for item in (stored["episode_id"], stored["facts"][0]["fact_id"]):
            assert linked(owner, item) == [(text, ["Helen Marsh"])]


def test_linked_sources_are_few_and_a_busy_entity_crowds_out_no_other(owner):
    owner.remember("We hired Noor.")
    for number in range(7):
        owner.remember(f"Invoice number {number} went to Halden.")
    found = linked(owner, owner.remember("We sent Noor to Halden.")["episode_id"])
    assert [path for _, path in found] == [["Noor"], *[["Halden"]] * 4]
