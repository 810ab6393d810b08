"""Measuring the methods against true labels, which only ever score."""
