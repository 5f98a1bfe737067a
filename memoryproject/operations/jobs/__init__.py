"""What follows a write: the jobs that read claims, link names and embed passages."""
