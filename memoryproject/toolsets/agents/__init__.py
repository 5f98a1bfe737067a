"""The tools of agent-memory: agents, their threads, and values under keys."""
