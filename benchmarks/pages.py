"""How quick the pages are: `python -m benchmarks.pages TENANT`, on a memory that holds something.

It signs the tenant's owner in, and its searches count as use, so give it a copy.
"""

import os
import statistics
import sys
import time

import django

REPEATS = 5


def measure(tenant: str) -> None:
    from django.db import connection
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    from accounts.tenants import principal_of
    from memoryproject.management.base import owner
    from memoryproject.operations.browse.graph import neighbours
    from memoryproject.operations.browse.overview import overview
    from memoryproject.operations.recall.context import assemble_context
    from memoryproject.web.tenant_prefix import address_in

    membership = owner(tenant)
    reader = principal_of(membership)
    client = Client(SERVER_NAME="localhost")
    client.force_login(membership.user)
    hub = neighbours(reader, {})["result"]["nodes"][0]["entity_id"]
    graph = neighbours(reader, {"entity_id": hub})["result"]
    item = assemble_context(reader, {"query": "Where do I live?"})["result"][0]
    always = "as_of_left=2000-01-01&as_of_right=2999-01-01"
    ends = [node["entity_id"] for node in graph["nodes"][-2:]]
    addresses = {
        "Overview": "",
        "Latest episodes": "search",
        "Search": "search?query=what+did+I+cook+for+dinner",
        "Fact": item["fact_id"],
        "Episode": item["source_episode"],
        "Busiest entity": hub,
        "Changes in what was known, all facts": f"changes?{always}",
        "Changes in what was true, all facts": f"changes?{always}&time_axis=valid",
        "Export of 10,000 changes": f"changes.csv?{always}",
        "Graph of hubs": "graph",
        "Graph round the busiest entity": f"graph?from={hub}",
        "Path": f"graph?from={ends[0]}&to={ends[1]}",
        "Edge": f"graph/{graph['edges'][0]['triple_id']}",
        "Review": "review",
        "Lessons": "review/lessons",
        "Upkeep": "upkeep",
    }
    print(f"{overview(reader, {})['result']['facts']['total']:,} facts\n")
    print("| Page | Median (ms) | Queries |\n| --- | ---: | ---: |")
    for name, address in addresses.items():
        seconds = []
        for _ in range(REPEATS):
            with CaptureQueriesContext(connection) as queries:
                started = time.perf_counter()
                response = client.get(address_in(membership.tenant) + address)
                seconds.append(time.perf_counter() - started)
            if response.status_code != 200:
                raise SystemExit(f"{name} answered {response.status_code}.")
        print(f"| {name} | {1000 * statistics.median(seconds):,.0f} | {len(queries)} |")


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "memoryproject.settings"
    django.setup()
    measure(sys.argv[1])
