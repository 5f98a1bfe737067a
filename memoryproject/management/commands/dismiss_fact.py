from memoryproject.management.base import ToolCommand
from memoryproject.operations.write.marks import dismiss_fact


class Command(ToolCommand):
    operation = dismiss_fact
