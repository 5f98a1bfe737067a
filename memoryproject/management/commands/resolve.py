from memoryproject.management.base import ToolCommand
from memoryproject.operations.write.resolve import resolve


class Command(ToolCommand):
    operation = resolve
