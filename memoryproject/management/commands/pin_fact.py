from memoryproject.management.base import ToolCommand
from memoryproject.operations.write.marks import pin_fact


class Command(ToolCommand):
    operation = pin_fact
