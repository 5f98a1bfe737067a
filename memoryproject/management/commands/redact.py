from memoryproject.management.commands import erase
from memoryproject.operations.erasure.redact import redact


class Command(erase.Command):
    operation = redact
