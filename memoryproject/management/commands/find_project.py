from memoryproject.management.base import ToolCommand
from memoryproject.operations.write.checkouts import find_project


class Command(ToolCommand):
    operation = find_project
