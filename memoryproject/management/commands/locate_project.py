from memoryproject.management.base import ToolCommand
from memoryproject.operations.write.repositories import locate_project


class Command(ToolCommand):
    operation = locate_project
