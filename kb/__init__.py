"""The triple store, its readers and its writer. Imports neither torch nor gymnasium."""
