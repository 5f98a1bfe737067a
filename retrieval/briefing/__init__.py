"""What someone who starts work should know, chosen from the sentences that the tagger has read."""
