from memoryproject.management.base import ToolCommand
from memoryproject.operations.erasure.tombstones import lift_tombstones


class Command(ToolCommand):
    operation = lift_tombstones
