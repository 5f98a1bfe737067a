"""How people are found, let in and given a role."""
