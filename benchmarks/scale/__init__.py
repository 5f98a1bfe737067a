"""One tenant at several sizes."""
