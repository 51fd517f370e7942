"""What the trained methods share: the backbone, the kinds of learner, and their training."""
