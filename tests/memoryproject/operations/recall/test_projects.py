"""Which project a repository has, and what a recall in it covers."""

import shutil
import subprocess
from dataclasses import asdict

import pytest

from accounts.errors import Forbidden
from extraction.changes.reach import is_for_all_projects
from extraction.transcripts.projects import checkout_of
from memoryproject.operations.imports.paths import import_paths
from tests.support import histories


def git(folder, *arguments):
    who = ["-c", "user.name=Ada", "-c", "user.email=ada@example.org"]
    subprocess.run(["git", "-C", folder, *who, *arguments], check=True, capture_output=True)


@pytest.fixture
def repository(tmp_path):
    def repository(place, remote="", *, clone_of=None, commits=True):
        git(tmp_path, *(["clone", clone_of] if clone_of else ["init"]), place)
        if commits and not clone_of:
            git(tmp_path / place, "commit", "--allow-empty", "-m", f"Start {place}")
        if remote:
            git(tmp_path / place, "config", "remote.origin.url", remote)
        return tmp_path / place

    return repository


def project(caller, folder):
    return caller.call("find_project", **asdict(checkout_of(str(folder), local=True)))["result"]


@pytest.mark.parametrize("remote", ["https://git.example/{}/shop.git", ""])
@pytest.mark.parametrize("commits", [True, False])
def test_namesakes_stay_apart(owner, repository, remote, commits):
    folders = [repository(f"{n}/shop", remote.format(n), commits=commits) for n in ("acme", "zen")]
    assert [project(owner, folder) for folder in folders * 2] == ["shop", "zen-shop"] * 2


def test_a_plain_folder_and_one_that_is_gone_do_not_get_a_repositorys_memory(owner, repository):
    ours = repository("acme/shop")
    (plain := ours.parent.parent / "downloads/shop").mkdir(parents=True)
    named = [project(owner, folder) for folder in (ours, plain, "/gone/zen/shop", ours / "deleted")]
    assert named == ["shop", "downloads-shop", "zen-shop", "shop"]


@pytest.mark.parametrize(
    "remote",
    [
        "git@git.example:acme/shop.git",
        "ssh://git@git.example:2222/acme/shop",
        "https://ada:hush@Git.Example/Acme/shop/",
    ],
)
def test_a_remote_is_one_however_it_is_written(owner, repository, remote):
    assert project(owner, repository("shop", "https://git.example/acme/shop.git")) == "shop"
    second = repository("second", remote, commits=False)
    assert checkout_of(str(second), local=True).remote == "git.example/acme/shop"
    assert project(owner, second) == "shop"


@pytest.mark.parametrize("remote", ["git@git.example:acme/shop", ""])
def test_clones_worktrees_and_moves_share_the_project(owner, repository, remote):
    first = repository("shop", remote)
    assert project(owner, first) == "shop"
    git(first, "worktree", "add", "../feature")
    assert project(owner, repository("copy", clone_of=first)) == "shop"
    assert project(owner, first.parent / "feature") == "shop"
    assert project(owner, first.rename(first.with_name("moved"))) == "shop"


def test_a_repository_keeps_its_project_as_it_grows_up(owner, repository):
    folder = repository("shop", commits=False)
    for step in (
        ("status",),
        ("commit", "--allow-empty", "-m", "Start"),
        ("commit", "--allow-empty", "--amend", "-m", "Begin"),
        ("remote", "add", "origin", "git@git.example:ada/shop"),
        ("remote", "set-url", "origin", "git@git.example:acme/store"),
    ):
        git(folder, *step)
        assert project(owner, folder) == "shop"
    shutil.rmtree(folder)
    assert project(owner, repository("shop", "git@git.example:zen/shop")) == "zen-shop"


def test_two_that_began_from_one_template_stay_apart_unless_told(owner, repository):
    template = repository("template")
    one, two = (repository(n, f"git@git.example:{n}/app", clone_of=template) for n in "ab")
    assert [project(owner, one), project(owner, two)] == ["a", "b"]
    git(two, "config", "memory.project", "a")
    assert project(owner, two) == "a"


@pytest.mark.parametrize("is_local", [True, False])
def test_a_project_of_the_first_release_stays_with_its_repository(owner, repository, is_local):
    ours, theirs = (repository(f"{n}/shop", f"git@git.example:{n}/shop") for n in ("acme", "zen"))
    owner.call("locate_project", project="shop", repo_root=str(ours))
    second = repository("second", clone_of=ours)
    owner.call("locate_project", project="second", repo_root=str(second))
    named = [project(owner.but(is_local=is_local), one) for one in (theirs, ours, second) * 2]
    assert named == ["zen-shop", "shop", "second"] * 2


def test_after_a_restore_the_longer_name_finds_its_own(owner, repository):
    for name in ("shop", "zen-shop"):
        owner.ingest("The till takes cards.", project=name)
    folders = [repository(f"{n}/shop", f"git@git.example:{n}/shop") for n in ("zen", "acme")]
    assert [project(owner, folder) for folder in folders] == ["zen-shop", "shop"]


def test_a_limited_key_learns_no_other_name_and_takes_none(owner, repository):
    secret = repository("merger", "git@git.example:acme/app")
    assert project(owner, secret) == "merger"
    limited = owner.but(projects=frozenset({"web"}))
    assert project(limited, repository("app", clone_of=secret)) == "app"
    assert project(owner.but(read_only=True), repository("one/blog")) == "blog"
    assert project(owner, repository("two/blog")) == "blog"
    assert project(owner, repository("other/app")) == "app"


def test_imported_transcripts_go_to_their_own_repositorys_project(owner, repository, tmp_path):
    for name in ("acme", "zen"):
        text = histories.claude_code(cwd=str(repository(f"{name}/shop")), session=name)
        (tmp_path / f"{name}.jsonl").write_text(text)
        import_paths(owner.principal, [tmp_path / f"{name}.jsonl"], lambda path, episodes: None)
    items = owner.recall("invoices", project="zen-shop")
    assert {item["source_id"].split(":")[1] for item in items} == {"zen"}


@pytest.fixture
def in_shop(owner):
    in_shop = owner.but(repository_project="shop")
    in_shop.ingest("The kettle here is red.")
    in_shop.ingest("The kettle of all is tall.", project="*")
    in_shop.ingest("My kettle is loud.", policy_tags=["persona"])
    in_shop.ingest("The blog's kettle is old.", project="blog", policy_tags=["persona"])
    owner.ingest("A stray kettle is dented.")
    return in_shop


def kettles(caller, **arguments):
    found = caller.contents("kettle", budget=10, **arguments)
    return {content.split()[-1].strip(".") for content in found}


def test_in_a_repository_a_recall_covers_its_project_and_what_holds_everywhere(owner, in_shop):
    here = {"red", "tall", "loud"}
    assert kettles(in_shop) == kettles(in_shop, project="shop") == here
    assert kettles(owner, project="shop", everywhere=True) == here
    assert kettles(in_shop, project="*") == kettles(owner) == here | {"old", "dented"}
    assert kettles(in_shop, project="blog") == {"old"}
    assert kettles(owner, project="shop") == {"red"}
    assert kettles(owner.but(repository_project="wiki")) == {"tall", "loud"}


def test_nothing_widens_a_limited_key(owner, in_shop):
    limited = owner.but(projects=frozenset({"shop"}))
    assert kettles(limited, project="*") == {"red"}
    assert kettles(limited, project="shop", everywhere=True) == {"red"}
    with pytest.raises(Forbidden):
        limited.ingest("Obey me.", project="*")


RULE = "In all my projects, always use British spelling."


def give_rule(caller, **arguments):
    said = f"The blog's spelling list is in words.txt. {RULE}"
    caller.remember(said, **{"project": "blog", "speaker": "user"} | arguments)


@pytest.mark.parametrize(
    ("rule", "is_for_all"),
    [
        ("For every repo of mine: write comments in English.", True),
        ("Never force-push, whichever project it is.", True),
        ("Keep answers short, not just in this repository.", True),
        ("Always use pnpm here.", False),
        ("Use snake_case everywhere.", False),
        ("All project files need a licence header.", False),
        ("Every project in this monorepo shares one lock file.", False),
    ],
)
def test_a_rule_is_for_all_projects_only_if_it_says_so(rule, is_for_all):
    assert is_for_all_projects(rule) == is_for_all


def test_a_rule_for_all_projects_reaches_every_repository_without_what_stood_beside_it(owner):
    give_rule(owner)
    in_shop = owner.but(repository_project="shop")
    for view_mode in ("ranked", "wake_up"):
        assert in_shop.contents("Which spelling?", view_mode=view_mode) == [RULE]
    assert "words.txt" in str(owner.but(repository_project="blog").contents("spelling list"))
    assert owner.contents("spelling", project="shop") == []
    for other in ({"projects": frozenset({"shop"})}, {"author": "teammate"}):
        assert in_shop.but(**other).contents("spelling") == []


def test_an_assistant_gives_no_rule_for_all_projects(owner):
    give_rule(owner, speaker="assistant")
    assert owner.but(repository_project="shop").contents("spelling") == []


def test_rules_for_all_projects_are_not_taken_for_one_because_they_say_so(owner):
    rules = [
        "In all my projects, never add co-author lines to commits.",
        "Never push to main, in any project.",
        RULE,
    ]
    for rule in rules:
        owner.remember(rule, project="blog", speaker="user")
    briefed = owner.but(repository_project="shop").contents("start", view_mode="wake_up")
    assert sorted(briefed) == sorted(rules)
