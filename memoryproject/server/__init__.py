"""Running the service: the embedded PostgreSQL, workers, backups, logs and metrics."""
