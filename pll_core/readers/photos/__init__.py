"""Photos, their captions and the boxes on them, as a dataset in which a box is an item."""
