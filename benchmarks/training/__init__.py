"""Trains the sentence tagger and the pair judge. docs/models.md has the method."""
