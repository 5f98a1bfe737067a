from memoryproject.management.base import ToolCommand
from memoryproject.operations.write.proposals import list_proposals


class Command(ToolCommand):
    operation = list_proposals
