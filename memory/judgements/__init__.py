"""Changes that no shared slot shows: the word of a model, an agent or a person on two facts."""
