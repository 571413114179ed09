"""The routes that the page and the listeners use."""
