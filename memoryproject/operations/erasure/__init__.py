"""Erasure, export and restore."""
