"""Sound as such: decoding it, encoding it, and finding the speech in it."""
