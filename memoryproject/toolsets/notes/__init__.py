"""The tools of memory-mcp-node, whose memory is a folder of Markdown notes."""
