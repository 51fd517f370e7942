"""Turns the gold queries of public data sets into programs."""
