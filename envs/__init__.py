"""The action language, its legal moves and rewards, and the gymnasium environments. No torch."""
