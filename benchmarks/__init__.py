"""Measurements of speed, memory and accuracy. docs/results.md has the figures."""
