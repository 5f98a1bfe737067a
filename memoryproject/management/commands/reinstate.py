from memoryproject.management.base import ToolCommand
from memoryproject.operations.write.correct import reinstate


class Command(ToolCommand):
    operation = reinstate
