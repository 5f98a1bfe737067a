"""A sentence's clauses, phrases, pronouns and dates."""
