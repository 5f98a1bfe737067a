from memoryproject.management.base import ToolCommand
from memoryproject.operations.write.correct import mark_replaced


class Command(ToolCommand):
    operation = mark_replaced
