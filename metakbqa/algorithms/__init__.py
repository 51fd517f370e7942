"""The method: search from answers, REINFORCE, and meta-learning."""
