"""What operators see and do across tenants. The admin and /api/v1/operator both call this."""
