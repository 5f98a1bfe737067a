"""The tools that clients see: our own, and other memory servers', each in one folder."""
