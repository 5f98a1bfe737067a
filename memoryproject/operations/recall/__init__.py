"""Recall and `explain`: from a question to a cited reply."""
