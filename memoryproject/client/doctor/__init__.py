"""`memory_mcp doctor`: what is wrong with an installation, and how to mend it."""
