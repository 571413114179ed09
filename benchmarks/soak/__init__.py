"""Mixed visitors on loopback, while engines stall and are killed."""
