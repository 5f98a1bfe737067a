from memoryproject.management.base import ToolCommand
from memoryproject.operations.jobs.reprocess import reprocess


class Command(ToolCommand):
    operation = reprocess
