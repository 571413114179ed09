"""Mixed visitors on loopback, while engines are killed, files are damaged and the disk fills."""
