"""Lists of lines to speak, and the tables and zips that they come in."""
