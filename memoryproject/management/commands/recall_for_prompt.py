from memoryproject.management.base import ToolCommand
from memoryproject.operations.recall.prompts import recall_for_prompt


class Command(ToolCommand):
    operation = recall_for_prompt
