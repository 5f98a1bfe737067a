"""What importing costs: `python -m benchmarks.importing FILE`, on a scratch MEMORY_DATA_DIR.

Reports processor time, which other work on the machine disturbs less than it does the clock.
"""

import json
import os
import resource
import secrets
import sys
import time
from pathlib import Path

import django
import psutil


def measure(path: Path) -> dict[str, float]:
    from django.db import connection

    from accounts.tenants import principal_of
    from extraction.files.sandbox import Sandbox
    from memoryproject.management.base import owner
    from memoryproject.operations.imports.importer import Importer
    from memoryproject.operations.imports.paths import import_path
    from memoryproject.operations.jobs.import_runner import alongside

    actor = principal_of(owner(f"import-{secrets.token_hex(4)}", create=True))
    database = psutil.Process(connection.connection.info.backend_pid)

    def seconds() -> float:
        parser = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.process_time() + sum(parser[:2]) + sum(database.cpu_times()[:2])

    def peak_megabytes() -> int:
        unit = 2**20 if sys.platform == "darwin" else 2**10
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // unit

    batches: list[list[int]] = []
    start = seconds()
    with Sandbox() as sandbox:
        importer = Importer(actor, sandbox, batches.append)
        import_path(importer, path, path.name, is_incidental=False)
    if problems := importer.tally.totals["problems"]:
        raise SystemExit(problems[0]["error"])
    stored = seconds()
    figures = {
        "facts": importer.tally.totals["facts"],
        "storing_seconds": round(stored - start, 1),
        "storing_megabytes": peak_megabytes(),
    }
    print(json.dumps(figures), file=sys.stderr)  # Processing takes far longer.
    with alongside(actor.tenant_id) as work:
        for batch in batches:
            work.add(batch)
    return figures | {
        "processing_seconds": round(seconds() - stored, 1),
        "peak_megabytes": peak_megabytes(),
    }


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "memoryproject.settings"
    django.setup()
    print(json.dumps(measure(Path(sys.argv[1]))))
