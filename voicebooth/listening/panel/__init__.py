"""The listeners, and the plain page on which they rate."""
