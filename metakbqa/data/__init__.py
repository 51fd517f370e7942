"""Questions: the record, its readers, and the generator that words new ones."""
