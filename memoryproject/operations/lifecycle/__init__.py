"""Upkeep: decay, archiving, communities, lessons, compaction, promotion and retention."""
