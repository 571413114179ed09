"""Speaking lines with nobody there to listen, here or on a team's server."""
