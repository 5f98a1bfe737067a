from memoryproject.management.base import ToolCommand
from memoryproject.operations.write.invalidate import invalidate


class Command(ToolCommand):
    operation = invalidate
