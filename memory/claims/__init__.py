"""Claims, their timelines, and the versions of facts that follow from them."""
