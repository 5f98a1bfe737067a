"""Signing in with a browser, and OAuth for MCP clients."""
