"""One module for each tab. Each is found by `ui.discovery`, which calls its `build`."""
