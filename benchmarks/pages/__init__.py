"""Whether any page slows down as the memory grows."""
