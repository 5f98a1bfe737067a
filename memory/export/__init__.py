"""The export file, and loading one back."""
