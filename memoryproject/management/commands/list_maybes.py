from memoryproject.management.base import ToolCommand
from memoryproject.operations.write.maybes import list_maybes


class Command(ToolCommand):
    operation = list_maybes
