"""Two small models that read prose: a sentence tagger and a pair judge. See docs/models.md."""
