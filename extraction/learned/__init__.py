"""Small models that read prose: a tagger, a judge and a reader. See docs/changes.md."""
