"""What runs on the agent's machine: hooks, `init` and `doctor`."""
