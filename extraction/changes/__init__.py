"""Finds changes in everyday words: classifies stored sentences, pairs them, judges the pairs."""
