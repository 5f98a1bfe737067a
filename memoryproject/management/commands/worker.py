from typing import Any

from memoryproject.management import base
from memoryproject.operations.lifecycle import schedules
from memoryproject.server import cluster, forking, store


class Command(base.Command):
    help = "Do background jobs, in a django-q2 cluster that is restarted if it stalls."

    def handle(self, *args: Any, **options: Any) -> None:
        forking.restart_if_unsafe()
        store.open_store()
        schedules.install()
        cluster.run()
