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
        episode_ids = stored.get("episode_ids", [stored["result"]])
        processed = [extract(actor, {"episode_id": each}) for each in episode_ids]
        if all(each["status"] == "success" for each in processed):
            return stored
        said = (warning for each in (stored, *processed) for warning in each.get("warnings", []))
        warnings = list(dict.fromkeys(said))
        return {**stored, "status": "partial", "warnings": warnings}
