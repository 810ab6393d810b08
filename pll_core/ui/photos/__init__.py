"""Review by photo and by person."""
