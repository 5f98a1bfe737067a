"""The memory pages in Chromium. Anything that the console calls an error fails the test."""

import csv
import json

import httpx2
import pytest
from playwright.sync_api import expect

from tests.support.browser import sign_in

MARKUP = "<script>document.title = 'ran'</script><img src=x onerror=\"document.title = 'ran'\">"

expect.set_options(timeout=30_000)


@pytest.fixture
def errors(page):
    heard = []
    page.on("console", lambda message: message.type == "error" and heard.append(message.text))
    yield heard
    assert heard == []


@pytest.fixture
def tab(page, owner, errors):
    sign_in(page, owner)
    return page


def results(tab):
    return tab.locator("#results .said")


def node(tab, name):
    return tab.locator("#graph").get_by_role("button", name=name, exact=True)


def test_search_as_you_type_and_travel_in_time(tab, owner):
    owner.remember("Maria Lopez lives in Graz.", t_ref="2020-01-01")
    owner.remember("Maria Lopez moved to Porto.", t_ref="2023-01-01")
    tab.goto("/memory/review")
    tab.keyboard.press("/")
    tab.wait_for_url("**/search")
    tab.get_by_role("searchbox").press_sequentially("Where does Maria live")
    expect(results(tab)).to_contain_text(["Porto", "Graz"])
    tab.get_by_text("Why:").last.click()
    expect(tab.get_by_role("row", name="Shares your words").last).to_be_visible()

    tab.get_by_label("True on", exact=True).fill("2021-06-01")
    expect(results(tab)).to_have_text(["Maria Lopez lives in Graz."])
    tab.get_by_label("Known on", exact=True).fill("2021-06-01")
    expect(tab.get_by_text("Nothing related is remembered")).to_be_visible()
    tab.reload()
    expect(tab.get_by_label("Known on", exact=True)).to_have_value("2021-06-01")

    tab.get_by_text("Back to the present").click()
    results(tab).get_by_text("Graz").click()
    expect(tab.locator("mark")).to_have_text("Maria Lopez lives in Graz.")
    expect(tab.locator(".gantt a b")).to_have_text(["Graz", "Porto"])


def press(within, name, role="button"):
    within.get_by_role(role, name=name, exact=True).click()


def test_the_home_page_says_what_it_knows_and_mends_it(tab, owner):
    rule, home = "Always use pnpm in this repo, never npm.", "I live in Porto."
    owner.remember(rule, project="shop")
    owner.remember(home, project="life")
    tab.goto("/memory/")
    known, card = tab.locator(".known"), tab.locator("section", has_text="Rules and preferences")
    expect(known.locator(".said")).to_have_text([home, rule])
    press(card, "Pin")
    expect(card.locator(".badge")).to_have_text("pinned")
    tab.get_by_label("Project").select_option("shop")
    expect(known.locator(".said")).to_have_text([rule])
    press(card, "Dismiss")
    expect(known).to_have_count(0)
    tab.locator("summary", has_text="Dismissed").click()
    press(tab, "Bring back")
    press(card, "Correct")
    tab.get_by_label("It should say").fill("Always use yarn in this repo.")
    press(tab, "Save the correction")
    expect(known.locator(".said")).to_have_text(["Always use yarn in this repo."])


def test_a_fact_is_ended_replaced_and_brought_back(tab, owner):
    fact = owner.remember("Quokkas nap at noon.", t_ref="2020-01-01")["facts"][0]["fact_id"]
    owner.remember("Ferries leave hourly.", t_ref="2021-01-01")
    tab.goto(f"/memory/{fact}")
    standing = tab.locator(".heading .badge")
    tab.locator("summary", has_text="No longer true").click()
    tab.get_by_label("Ended on", exact=True).fill("2020-06-01")
    press(tab, "It has ended")
    expect(tab.get_by_role("heading", name="This ended on 1 Jun 2020")).to_be_visible()
    press(tab, "Still true")
    expect(standing).to_have_text("current")
    tab.get_by_text("Replaced by another fact").click()
    tab.get_by_label("Find the newer fact").fill("ferries")
    press(tab, "Replaced by: Ferries leave hourly.")
    expect(standing).to_have_text("no longer true")


def test_a_file_is_read_erased_whole_and_let_in_again(tab, owner, tmp_path):
    def upload():
        press(tab, "Add", "link")
        tab.get_by_label("Choose a file").set_input_files(path)
        press(tab, "Upload")

    path, said = tmp_path / "chat.jsonl", ["The kiln is new.", "The glaze is blue."]
    path.write_text("\n".join(json.dumps({"content": text, "thread": "pots"}) for text in said))
    tab.goto("/memory/library")
    upload()
    press(tab, "See it in the library", "link")
    press(tab, "chat.jsonl", "link")
    press(tab, said[0], "link")
    expect(tab.locator(".prose")).to_have_text(said)
    press(tab, "chat.jsonl", "link")
    tab.wait_for_url("**/file/*")
    press(tab, "Erase…", "link")
    expect(tab.get_by_text("This erases 2 facts in 2 messages")).to_be_visible()
    press(tab, "Erase for good")
    expect(tab.get_by_text("Nothing is here yet")).to_be_visible()
    upload()
    press(tab, "Let it in again")
    expect(tab.get_by_text("Stored 2 new facts")).to_be_visible()


def test_an_end_user_is_found_read_and_erased(tab, owner):
    for user in ("ann", "bo"):
        owner.ingest(f"The kiln belongs to {user}.", user_id=user)
    tab.goto("/memory/")
    press(tab, "See the end users", "link")
    tab.get_by_role("searchbox").fill("a")
    expect(results(tab)).to_have_text(["ann"])
    press(tab, "ann", "link")
    press(tab, "Search", "link")
    tab.get_by_placeholder("Ask a question").fill("kiln")
    expect(tab.locator("#results ol .said")).to_have_text(["The kiln belongs to ann."])
    press(tab, "All end users", "link")
    press(tab.get_by_role("group", name="All of ann"), "Erase…", "link")
    press(tab, "Erase for good")
    expect(results(tab)).to_have_text(["bo"])


@pytest.mark.parametrize("kept", ["Oslo", "Lisbon"])
def test_settling_a_conflict(tab, owner, kept):
    for city in ("Oslo", "Lisbon"):
        owner.remember(f"Tom Baker lives in {city}.", t_ref="2021-01-01")
    tab.goto("/memory/review")
    tab.get_by_role("button", name=f"Keep “{kept}”").press("Enter")
    expect(tab.get_by_text("Nothing waits for you")).to_be_visible()
    assert owner.contents("Tom lives", valid_at="2022-01-01") == [f"Tom Baker lives in {kept}."]


def test_the_graph_grows_and_shows_its_facts(tab, owner):
    owner.remember("Maria Lopez works at Nokia. Tom Baker works at Nokia. Tom Baker lives in Oslo.")
    tab.goto("/memory/graph?from=maria")
    expect(tab.locator("#graph .node")).to_have_count(3)
    node(tab, "Tom Baker").press("Enter")
    expect(node(tab, "Oslo")).to_be_visible()
    node(tab, "Tom Baker, home, Oslo").press("Enter")
    expect(tab.locator("#panel .said")).to_have_text(["Tom Baker lives in Oslo."])

    before = node(tab, "Oslo").get_attribute("transform")
    node(tab, "Oslo").locator(".dot").drag_to(node(tab, "Nokia").locator(".dot"))
    assert node(tab, "Oslo").get_attribute("transform") != before

    tab.get_by_label("Find a path to").fill("oslo")
    tab.get_by_role("button", name="Draw").click()
    expect(tab.locator("#panel .said")).to_contain_text(["Maria", "Nokia", "Oslo"])


def test_an_upload_shows_its_progress(tab, owner, tmp_path):
    # Larger than any other request may be.
    path = tmp_path / "turns.jsonl"
    path.write_text(
        json.dumps({"content": "The boiler was serviced."}) + (" " * 2**16 + "\n") * 140
    )
    tab.goto("/memory/upload")
    tab.get_by_label("Choose a file").set_input_files(path)
    tab.get_by_role("button", name="Upload").click()
    expect(tab.get_by_text("Stored 1 new fact.")).to_be_visible()
    expect(tab.get_by_role("progressbar", name="Processing")).to_be_visible()
    owner.catch_up()
    expect(tab.get_by_text("Everything has been read.")).to_be_visible()
    assert owner.contents("boiler") == ["The boiler was serviced."]


def test_nobody_may_upload_without_signing_in(site):
    response = httpx2.post(f"{site}/memory/upload", files={"file": b"A note."}, trust_env=False)
    assert (response.status_code, response.json()["kind"]) == (401, "Unauthenticated")


def test_a_refusal_shows_beside_the_form_and_keeps_its_text(tab, owner, errors):
    fact = owner.remember("The gate is green.")["facts"][0]["fact_id"]
    tab.goto(f"/memory/{fact}")
    tab.get_by_text("Correct", exact=True).click()
    tab.get_by_role("button", name="Save the correction").click()
    expect(tab.get_by_role("alert")).to_contain_text("That is what it already says")
    tab.get_by_label("It should say").fill("The gate is blue.")
    tab.get_by_role("button", name="Save the correction").click()
    expect(tab.get_by_role("status")).to_contain_text("Corrected.")
    errors[:] = [error for error in errors if "400" not in error]


def test_markup_and_formulas_stay_text_and_fit_a_phone(tab, owner):
    formula, name = "=SUM(A1:A9) is the total", "<b onclick=go()>Ann</b>"
    claim = {"subject": name, "predicate": "employer", "value": "N" * 90}
    said = owner.remember(MARKUP, claims=[claim], source_id="s" * 200, project="p" * 200)
    owner.ingest(formula)
    tab.set_viewport_size({"width": 360, "height": 720})
    for address, text in [
        ("", MARKUP[:20]),
        ("search?query=script", MARKUP),
        (said["facts"][0]["fact_id"], MARKUP),
        (said["episode_id"], MARKUP),
        (said["links"][0]["subject_id"], name),
        ("library", MARKUP[:20]),
        (f"library/{said['episode_id']}", MARKUP),
        ("library/erase?project=" + "p" * 200, "This erases"),
        ("graph", name),
        ("changes", MARKUP),
    ]:
        tab.goto(f"/memory/{address}")
        expect(tab.locator("main")).to_contain_text(text)
        assert tab.locator("main :is(script, img, [onclick])").count() == 0
        assert tab.evaluate("document.documentElement.scrollWidth") == 360, address
    with tab.expect_download() as download:
        tab.get_by_text("Export as CSV").click()
    with download.value.path().open(encoding="utf-8-sig", newline="") as table:
        assert [row["content"] for row in csv.DictReader(table)] == [f"'{formula}", MARKUP]
