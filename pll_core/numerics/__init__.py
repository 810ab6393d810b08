"""Numerical building blocks: functions on arrays that know nothing of files or methods."""
