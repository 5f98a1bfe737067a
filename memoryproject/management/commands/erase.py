from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from accounts.principal import Principal, Trust
from memoryproject.management.base import ToolCommand
from memoryproject.operations.erasure.erase import erase
from memoryproject.operations.framework.declaration import Operation
from memoryproject.operations.jobs import runner


class Command(ToolCommand):
    operation: Operation[Any, Any] = erase

    def answer(self, actor: Principal, arguments: dict[str, Any]) -> Mapping[str, Any]:
        # Whoever has the command line has the database, and may erase whatever anyone wrote.
        reply: Mapping[str, Any] = self.operation(replace(actor, trust=Trust.OPERATOR), arguments)
        if not reply["result"]["dry_run"]:
            runner.work(actor.tenant_id)
        return reply
