"""Which project a repository has. The first to use a name keeps it, and its clones share it."""

import hashlib
from dataclasses import replace
from typing import Annotated

from pydantic import Field, StringConstraints

from accounts.principal import EVERYWHERE, Principal
from accounts.scope import tenant_scope
from extraction.transcripts.projects import MAX_FIRST_COMMITS, Checkout, checkout_of
from extraction.transcripts.turns import label
from memory.models import KnownCheckout, Repository
from memory.redaction import redact
from memory.sources import repositories
from memoryproject.operations.framework.arguments import Arguments, Label, Many
from memoryproject.operations.framework.declaration import operation
from memoryproject.operations.framework.replies import Reply, reply
from retrieval.models import Passage

Commit = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{40,64}$")]


class CheckoutArguments(Arguments):
    root: Label = Field(description="The folder that holds the repository. It is not opened.")
    remote: Label | None = Field(None, description="Its remote, such as github.com/acme/shop.")
    first_commits: Annotated[Many[Commit], Field(max_length=MAX_FIRST_COMMITS)] = Field(
        [], description="The commits that its history begins with."
    )
    project: Label | None = Field(None, description="The name that its owner chose for it.")
    is_unseen: bool = Field(False, description="The folder is gone, so only its path is known.")


@operation(writes=False)
def find_project(reader: Principal, arguments: CheckoutArguments) -> Reply[str]:
    """Get the name of a repository's project, as hooks do.

    Unless the caller is read-only, the name is kept for that repository from then on.
    """
    checkout = Checkout(
        root=arguments.root,
        remote=arguments.remote or "",
        first_commits=tuple(arguments.first_commits),
        project=arguments.project or "",
        is_unseen=arguments.is_unseen,
    )
    return reply(project_of_checkout(reader, checkout))


def project_of_checkout(actor: Principal, checkout: Checkout) -> str:
    """A key that is limited to some projects learns nothing of the others."""
    checkout = _storable(checkout)
    with tenant_scope(actor.tenant_id):
        repositories.lock_checkouts(actor)
        known = list(KnownCheckout.objects.filter(**_own(actor)).order_by("pk"))
        known += _located_only(actor, {row.project for row in known})
        same = [row for row in known if _is_same(row, checkout)]
        if checkout.project:
            same = [row for row in same if row.project == checkout.project]
        if not same:
            project = checkout.project or _free_name(actor, checkout, known)
            repositories.keep(actor, _described(KnownCheckout(project=project), checkout))
            return project
        for row in same:
            if row.root == checkout.root and _tells_more(checkout, row):
                repositories.keep(actor, _described(row, checkout))
    # A clone that has a project under its own name keeps it. Any other joins the oldest.
    own = (row for row in same if (row.root, row.project) == (checkout.root, checkout.name))
    return next(own, same[0]).project


def _storable(checkout: Checkout) -> Checkout:
    root, remote, project = (
        redact(label(text)) for text in (checkout.root, checkout.remote, checkout.project)
    )
    return replace(checkout, root=root, remote=remote, project=project)


def _own(actor: Principal) -> dict[str, object]:
    limit = {} if actor.projects is None else {"project__in": actor.projects}
    return {"tenant_id": actor.tenant_id, **limit}


def _located_only(actor: Principal, identified: set[str]) -> list[KnownCheckout]:
    """A project of which only the folder was recorded stays with the repository in that folder."""
    rows = []
    for located in Repository.objects.filter(**_own(actor)).exclude(project__in=identified):
        checkout = Checkout(located.root)
        if checkout.name == located.project:
            if actor.is_local:
                checkout = _storable(checkout_of(located.root, local=True))
            rows.append(_described(KnownCheckout(project=located.project), checkout))
            repositories.keep(actor, rows[-1])
    return rows


def _is_same(row: KnownCheckout, checkout: Checkout) -> bool:
    has_marks = bool(row.remote or row.first_commits)
    if checkout.is_unseen:
        return checkout.root == row.root or (has_marks and checkout.root.startswith(f"{row.root}/"))
    if row.remote and row.remote == checkout.remote:
        return True
    shares_history = not set(row.first_commits).isdisjoint(checkout.first_commits)
    if row.root == checkout.root:  # Its remote may have been added, or renamed.
        return shares_history or not has_marks or not (checkout.remote or checkout.first_commits)
    # With remotes, a shared first commit shows only that both began from one template.
    return shares_history and not (row.remote or checkout.remote)


def _tells_more(checkout: Checkout, row: KnownCheckout) -> bool:
    if checkout.remote or checkout.first_commits:
        return (checkout.remote, list(checkout.first_commits)) != (row.remote, row.first_commits)
    return row.is_unseen and not checkout.is_unseen


def _described(row: KnownCheckout, checkout: Checkout) -> KnownCheckout:
    row.root, row.remote, row.is_unseen = checkout.root, checkout.remote, checkout.is_unseen
    row.first_commits = list(checkout.first_commits)
    return row


def _free_name(actor: Principal, checkout: Checkout, known: list[KnownCheckout]) -> str:
    """`shop`, or else `acme-shop`, or else that with a few digits."""
    whole = checkout.remote or checkout.root
    longer = label("-".join(whole.split("/")[-2:]).strip("-")[-400:]) or "root"
    names = [checkout.name, longer, f"{longer}-{hashlib.sha256(whole.encode()).hexdigest()[:6]}"]
    # A folder that is gone gives way to one that is there, which is most often the same, moved.
    taken = {row.project for row in known if checkout.is_unseen or not row.is_unseen}
    free = [name for name in names if name not in {*taken, "", EVERYWHERE}] or names[-1:]
    free = [name for name in free if actor.may_use(name)] or free
    # An export holds no checkouts, so after a restore the longer names find their own again.
    passages = Passage.objects.filter(actor.readable())
    in_use = (name for name in reversed(free[1:]) if passages.filter(project=name).exists())
    return next(in_use, free[0])
