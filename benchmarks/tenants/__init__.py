"""A small tenant beside many large ones."""
