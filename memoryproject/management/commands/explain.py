from memoryproject.management.base import ToolCommand
from memoryproject.operations.recall.explain import explain


class Command(ToolCommand):
    operation = explain
