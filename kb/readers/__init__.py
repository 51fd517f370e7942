"""A reader for each format. Each hands its triples to `roles.Sorter`, or straight to the builder."""
