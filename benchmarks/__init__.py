"""Speed, memory and endurance on paced stand-in engines. See docs/developing/performance.md."""
