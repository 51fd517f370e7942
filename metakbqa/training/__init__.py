"""From questions and answers to a run."""
