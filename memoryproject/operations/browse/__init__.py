"""Read-only views of a memory, which the pages and the MCP apps share. Each is bounded JSON."""
