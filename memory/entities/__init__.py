"""Entities: their names, merges, and links to facts."""
