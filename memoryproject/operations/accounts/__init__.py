"""Accounts: sign-up, teams, invitations, keys and deletion."""
