"""Projects on disk, the work that runs on them, and export."""
