"""A reader for each format. Its triples go through `roles.add_graph`, or straight to the builder."""
