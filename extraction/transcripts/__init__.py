"""Reads other tools' histories, each told apart by its content. Nothing here needs Django."""

from extraction.transcripts.bookmarks import Bookmark, read_gained
from extraction.transcripts.formats import read_stream, read_transcript
from extraction.transcripts.turns import Transcript

__all__ = ["Bookmark", "Transcript", "read_gained", "read_stream", "read_transcript"]
