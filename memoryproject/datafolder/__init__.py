"""The data folder and the files in it. Nothing here needs Django or the database."""
