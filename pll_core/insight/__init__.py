"""What a result says about the annotators and about where the items lie."""
