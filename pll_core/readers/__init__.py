"""Reading the files that users bring: one module per format, over one table layer."""
