"""The model of `auto` for thousands of labels, whose cost follows the candidates."""
