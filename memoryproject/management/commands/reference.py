from typing import Any

from memoryproject.management import base
from memoryproject.toolsets.reference import reference_page


class Command(base.Command):
    help = "Print the reference of every operation, as Markdown."

    def handle(self, *args: Any, **options: Any) -> None:
        self.stdout.write(reference_page(), ending="")
