"""Recognises a document that is already stored under a path where there is no longer a file."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePath

from accounts.principal import Principal, Trust
from accounts.scope import tenant_scope
from extraction.segmentation import split
from memory.clock import writing
from memory.dates import MONTHS
from memory.erasure import tombstones
from memory.models import Episode, Occurrence
from memory.redaction import MARK
from memory.sources import episodes, moves
from memory.sources.drafts import Draft

SHARED = 0.5  # If it was edited too, more than this of the longer one's sentences must remain.


@dataclass
class Moved:
    """For one run of imports. The files that have gone are looked for once."""

    actor: Principal
    folders: Sequence[PurePath] = ()  # Only within these is a file both renamed and edited.
    _taken: set[int] = field(default_factory=set)

    def origins(self, drafts: Sequence[Draft]) -> dict[str, Episode]:
        """By `source_id`, the last revision under its old path. What was erased there stays out."""
        found = {}
        for draft in drafts:
            if draft.is_file and self._gone and (earlier := self._origin(draft)):
                self._taken.add(earlier.pk)
                found[draft.source_id] = earlier
                with writing(self.actor) as write:
                    tombstones.follow(write, earlier.source, draft, split)
        return found

    def _origin(self, draft: Draft) -> Episode | None:
        same = self._by_digest.get(episodes.digest_of(self.actor, draft), [])
        if same := [episode for episode in same if self._is_free(episode, draft)]:
            return max(same, key=lambda one: _has_the_name(one, draft))
        if draft.source_id in self._paths or draft.source_id != draft.file:
            return None
        said = {piece.text for piece in split(draft.content)}
        sayers, lengths = self._sentences
        shared = Counter(pk for text in said for pk in sayers.get(text, ()))
        for pk, count in shared.most_common():
            is_most = count > SHARED * max(len(said), lengths[pk])
            if is_most and pk not in self._taken and self._may_be(self._gone[pk], draft):
                return self._gone[pk]
        return None

    def _is_free(self, earlier: Episode, draft: Draft) -> bool:
        """A file that is deleted while it is being read must not take over from itself."""
        return earlier.pk not in self._taken and earlier.source.name != draft.source_id

    def _may_be(self, earlier: Episode, draft: Draft) -> bool:
        """Files of a series, such as invoices or daily notes, share most of their sentences."""
        old, new = PurePath(earlier.source.name), PurePath(draft.source_id)
        if old.name == new.name:
            return _undated(str(old)) != _undated(str(new))
        is_series = _undated(old.name) == _undated(new.name)
        return not is_series and any(map(old.is_relative_to, self.folders))

    @cached_property
    def _paths(self) -> dict[str, int]:
        """The caller's documents on this machine, each with its latest revision."""
        own = Episode.objects.filter(
            source__name__startswith="/",
            source__project=self.actor.default_project,
            source__tags=[],
            source__trust=Trust.EXTERNAL,
            author=self.actor.author,
        )
        with tenant_scope(self.actor.tenant_id):
            return dict(moves.in_place(own).values_list("source__name", "pk"))

    @cached_property
    def _gone(self) -> dict[int, Episode]:
        pks = [pk for name, pk in self._paths.items() if _is_gone(name)]
        rows = Episode.objects.select_related("source")
        with tenant_scope(self.actor.tenant_id):
            return rows.defer("content", "locators").in_bulk(pks)

    @cached_property
    def _by_digest(self) -> dict[str, list[Episode]]:
        found = defaultdict(list)
        for episode in self._gone.values():
            found[episode.digest].append(episode)
        return found

    @cached_property
    def _sentences(self) -> tuple[dict[str, list[int]], Counter[int]]:
        """Which of the documents that have gone say each sentence, and how many each says."""
        said = Occurrence.objects.filter(episode__in=self._gone).exclude(
            episode__source__type="email"
        )
        sayers, lengths = defaultdict(list), Counter[int]()
        with tenant_scope(self.actor.tenant_id):
            for pk, text in said.values_list("episode", "fact__text").distinct():
                sayers[text].append(pk)
                lengths[pk] += 1
        return sayers, lengths


def _has_the_name(earlier: Episode, draft: Draft) -> bool:
    return PurePath(earlier.source.name).name == PurePath(draft.source_id).name


def _undated(name: str) -> list[str]:
    """Its words, without numbers and months."""
    return [word for word in re.findall(r"[^\W\d_]+", name.lower()) if word not in MONTHS]


def _is_gone(name: str) -> bool:
    """An attachment, or an email in a mailbox, is named `FILE#PART`."""
    paths = [name, *(name[:at] for at, letter in enumerate(name) if letter == "#")]
    is_stored_as_it_was = MARK not in name and "\ufffd" not in name
    return is_stored_as_it_was and not any(map(os.path.isfile, paths))
