"""From candidates to ordered hits, and the verdict on them."""
