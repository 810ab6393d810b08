"""Review by people: what they decided, what to show next, and how good the labels are."""
