from memoryproject.management.base import ToolCommand
from memoryproject.operations.recall.listings import list_facts


class Command(ToolCommand):
    operation = list_facts
