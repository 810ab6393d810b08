"""Finding the people whom captions name, and what the captions say about where they are."""
