"""Backups of the whole store, taken and restored as the application's own role.

`pg_dump` would need a role that bypasses row-level security, and a version to match the server's.
These read the catalogue and not the models, so they work on a store of any earlier release.
"""
