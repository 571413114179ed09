"""What a test is: its plan, its sentences, and who hears what."""
