"""The outcomes that are no label. Runs and decisions treat each as one more label of this name.

Exports and `Result.labels` give them as an empty label, with a flag.
"""

NONE = "∅ none of the candidates"
NOT_A_FACE = "∅ not a face"
OUTCOMES = (NONE, NOT_A_FACE)
FLAGS = {NONE: "none of the candidates", NOT_A_FACE: "not a face"}
