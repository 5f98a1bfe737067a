from memoryproject.management.base import ToolCommand
from memoryproject.operations.recall.listings import list_sources


class Command(ToolCommand):
    operation = list_sources
