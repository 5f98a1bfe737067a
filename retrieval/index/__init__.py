"""The search index: passages, their terms and their vectors."""
