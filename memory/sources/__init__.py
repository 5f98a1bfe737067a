"""What comes in: drafts, episodes, and the files and repositories that they are from."""
