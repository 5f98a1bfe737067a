from memoryproject.management.base import ToolCommand
from memoryproject.operations.recall.context import assemble_context


class Command(ToolCommand):
    operation = assemble_context
