"""A memory by project, conversation and file: listing, reading, and acting on a whole one."""
