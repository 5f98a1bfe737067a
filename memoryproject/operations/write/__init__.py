"""Storing, correcting and ending facts, and naming entities."""
