"""`memory_mcp init`: what each host needs in its settings, and putting it there."""

from memoryproject.client.hosts.snippets import REMOTE_PLACES, remote_snippet

__all__ = ["REMOTE_PLACES", "remote_snippet"]
