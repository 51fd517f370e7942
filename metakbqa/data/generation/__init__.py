"""The parts of the question generator: what it draws from a KB, and how it words that."""
