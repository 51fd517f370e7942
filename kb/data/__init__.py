"""The built-in geography KB."""
