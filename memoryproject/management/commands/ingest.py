from collections.abc import Mapping
from typing import Any

from accounts.principal import Principal
from memoryproject.management.base import ToolCommand
from memoryproject.operations.write.extract import extract
from memoryproject.operations.write.ingest import ingest


class Command(ToolCommand):
    operation = ingest

    def answer(self, actor: Principal, arguments: dict[str, Any]) -> Mapping[str, Any]:
        """Finishes the episode's processing, since there may be no worker to leave it to."""
        stored = super().answer(actor, arguments)
        processed = extract(actor, {"episode_id": stored["result"]})
        if processed["status"] == "success":
            return stored
        warnings = [*stored.get("warnings", []), *processed["warnings"]]
        return {**stored, "status": "partial", "warnings": warnings}
