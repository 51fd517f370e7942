"""A trained run: its answers, their confidence and scores, and its lessons."""
