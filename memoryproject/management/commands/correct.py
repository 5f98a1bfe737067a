from memoryproject.management.base import ToolCommand
from memoryproject.operations.write.correct import correct


class Command(ToolCommand):
    operation = correct
