"""The base model: its weights and its card."""
