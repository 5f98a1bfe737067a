"""What runs on the agent's machine: installing, and hooks."""
