from memoryproject.management.base import ToolCommand
from memoryproject.operations.write.correct import change_end


class Command(ToolCommand):
    operation = change_end
