"""Speaking lines that no library is to keep, here or on a team's server."""
