from memoryproject.management.base import ToolCommand
from memoryproject.operations.write.extract import extract


class Command(ToolCommand):
    operation = extract
