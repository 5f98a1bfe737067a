"""Hooks by which a host fills and consults memory without the agent having to ask."""
