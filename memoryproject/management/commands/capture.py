from collections.abc import Mapping
from typing import Any

from accounts.principal import Principal
from memoryproject.management.base import ToolCommand
from memoryproject.operations.imports.capture import capture
from memoryproject.operations.jobs import runner


class Command(ToolCommand):
    operation = capture

    def answer(self, actor: Principal, arguments: dict[str, Any]) -> Mapping[str, Any]:
        """Takes a turn at the processing, since there may be no worker to leave it to."""
        captured = super().answer(actor, arguments)
        runner.work(actor.tenant_id)
        return captured
