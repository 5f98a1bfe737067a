"""OAuth 2.1 for MCP clients, on allauth's provider."""
