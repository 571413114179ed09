"""Each row takes the rig and yields its figures."""
