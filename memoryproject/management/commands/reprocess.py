from collections.abc import Mapping
from typing import Any

from accounts.end_users import each_memory
from accounts.principal import Principal
from memoryproject.management.base import ToolCommand
from memoryproject.operations.jobs.reprocess import reprocess


class Command(ToolCommand):
    operation = reprocess

    def answer(self, actor: Principal, arguments: dict[str, Any]) -> Mapping[str, Any]:
        """Settings are the store's, so a tenant's end users are read again with it."""
        for memory in each_memory(actor):
            reply = super().answer(memory, arguments)
            if reply["status"] != "success":
                break
        return reply
