"""Trains the sentence tagger and the pair judge. docs/changes.md has the method."""
