"""Every page, as a signed-in person gets it."""

import time

from django.test import Client

from accounts.models import Membership
from accounts.principal import Principal
from accounts.scope import tenant_scope
from accounts.tenants import principal_of
from benchmarks.pages.filling import PROJECTS
from memory.models import Episode, FactVersion
from memoryproject.auth.signin.sessions import PROVED_AT
from memoryproject.operations.browse.graph import neighbours
from memoryproject.web.tenant_prefix import address_in

ALWAYS = "as_of_left=2000-01-01&as_of_right=2999-01-01"


class Visitor:
    def __init__(self, membership: Membership) -> None:
        self.client, self.root = Client(SERVER_NAME="localhost"), address_in(membership.tenant)
        self.client.force_login(membership.user)
        session = self.client.session
        session[PROVED_AT] = time.time() + 3600  # A preview of erasing needs a recent sign-in.
        session.save()
        self.addresses = _addresses(principal_of(membership))

    def seconds(self, page: str) -> float:
        started = time.perf_counter()
        response = self.client.get(self.root + self.addresses[page])
        if response.status_code != 200:
            raise RuntimeError(f"{page} answered {response.status_code}.")
        return time.perf_counter() - started


def _addresses(reader: Principal) -> dict[str, str]:
    with tenant_scope(reader.tenant_id):
        fact = FactVersion.objects.exclude(superseded_by=None).earliest("pk").fact
        said = Episode.objects.exclude(source__file="").earliest("pk").public_id
    hub = neighbours(reader, {})["result"]["nodes"][0]["entity_id"]
    graph = neighbours(reader, {"entity_id": hub})["result"]
    ends = [node["entity_id"] for node in graph["nodes"][-2:]]
    return {
        "Home": "",
        "Home, one project": f"?project={PROJECTS[1]}",
        "Search, before a word is typed": "search",
        "Search": "search?query=which+port+does+the+API+use",
        "Library": "library",
        "Library, one project's notes": f"library?kind=notes&project={PROJECTS[1]}",
        "Library, files": "library?kind=files",
        "A file of conversations": f"library/file/{said}",
        "A conversation": f"library/{said}",
        "Preview of archiving it": f"library/archive?thread_of={said}",
        "Preview of erasing it": f"library/erase?thread_of={said}",
        "A fact": fact.public_id,
        "A message": said,
        "The busiest name": hub,
        "Changes, as learned": f"changes?{ALWAYS}",
        "Changes, as they happened": f"changes?{ALWAYS}&time_axis=valid",
        "Export of 10,000 changes": f"changes.csv?{ALWAYS}",
        "Graph of hubs": "graph",
        "Graph round the busiest name": f"graph?from={hub}",
        "Path": f"graph?from={ends[0]}&to={ends[1]}",
        "Edge": f"graph/{graph['edges'][0]['triple_id']}",
        "Review": "review",
        "Lessons": "review/lessons",
        "Upkeep": "upkeep",
        "End users": "users",
        "Add": "upload",
    }
