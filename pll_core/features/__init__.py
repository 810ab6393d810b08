"""Turning raw columns, pictures and text into feature vectors."""
