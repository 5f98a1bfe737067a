import re
import runpy
from importlib.util import find_spec

from memoryproject.settings import environment
from memoryproject.toolsets.reference import reference_page
from tests.releases.surface import _commands, setting_names
from tests.system.docs.manual import PAGES, README, ROOT, anchors, blocks, code_spans, links

SETTINGS = ROOT / "docs/settings.md"


def everything_typed():
    """Commands in blocks, whether they are run or not, and those in the text."""
    for page in PAGES:
        yield from code_spans(page)
        for block in blocks(page):
            yield from (command.partition(" # ")[0] for command, _ in block.commands())


def named(pattern):
    found = {name for text in everything_typed() for name in re.findall(pattern, text)}
    assert found
    return found


def test_the_reference_is_current():
    assert (ROOT / "docs/reference.md").read_text() == reference_page()


def test_every_setting_is_listed_and_no_other_is_exported():
    names = setting_names()
    assert "MEMORY_DATA_DIR" in names
    assert names - set(code_spans(SETTINGS)) == set()
    exported = re.findall(r"(\w+)=", " ".join(named(r"^export .*")))
    assert set(exported) - names == set()


def test_the_defaults_are_those_of_the_code(monkeypatch):
    defaults = {}

    def unset(name, default=""):
        defaults[name] = default.lower()
        return default

    monkeypatch.setattr(environment, "text", unset)
    for module in (ROOT / "memoryproject/settings").glob("[a-z]*.py"):
        runpy.run_path(str(module))
    listed = dict(re.findall(r"^\| `([A-Z_]+)` \| `(.*?)` \|", SETTINGS.read_text(), re.MULTILINE))
    assert "MEMORY_WORKERS" in listed
    assert {name: value.lower() for name, value in listed.items()} == {
        name: defaults[name] for name in listed
    }


def test_every_command_and_flag_exists():
    offered = [line.split() for line in _commands()]
    for name, rest in named(r"memory_mcp ([a-z][a-z-]+)(.*)"):
        if name not in {"help", "check", "migrate"}:  # Django's own.
            words = {w for line in offered if line[1] == name.replace("-", "_") for w in line}
            assert words, name
            assert set(re.findall(r"(?<!\S)--[a-z-]+", rest)) <= words, name


def test_every_make_target_and_module_exists():
    targets = re.findall(r"^([a-z-]+):", (ROOT / "Makefile").read_text(), re.MULTILINE)
    assert named(r"^make ([a-z-]+)") <= set(targets)
    assert [name for name in named(r"python -m ([\w.]+)") if not find_spec(name)] == []


def test_links_lead_to_files_and_headings():
    broken = []
    for page in PAGES:
        for link in links(page):
            name, _, anchor = link.partition("#")
            target = (page.parent / name).resolve() if name else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {link}")
    assert broken == []


def test_the_readme_lists_every_page():
    assert set(PAGES[1:]) <= {ROOT / link for link in links(README)}


def test_the_code_points_at_pages_that_exist():
    folders = ["accounts", "benchmarks", "extraction", "memory", "memoryproject", "retrieval"]
    files = [file for folder in folders for file in (ROOT / folder).rglob("*.py")]
    source = "".join(file.read_text() for file in [*files, *(ROOT / "deploy").glob("[Dc]o*")])
    pages = set(re.findall(r"(?<![\w/])docs/[\w-]+\.md", source))
    assert "docs/reference.md" in pages
    assert [page for page in pages if not (ROOT / page).exists()] == []
