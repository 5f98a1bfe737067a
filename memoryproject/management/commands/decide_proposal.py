from memoryproject.management.base import ToolCommand
from memoryproject.operations.write.proposals import decide_proposal


class Command(ToolCommand):
    operation = decide_proposal
