"""The calls of Mem0's own `MemoryClient`. One of its memories is one of our sources."""
