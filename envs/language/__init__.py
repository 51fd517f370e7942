"""The stack language: its types, actions, syntax, executor and translation to SPARQL."""
