"""Builds the base model: `make base`."""
