"""Graphs, sentences and stories: reading them, and finding what bears on a question."""
