"""Speed, memory and endurance, measured on paced stand-in engines. See docs/performance.md."""
