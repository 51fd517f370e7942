"""Tables as graphs: their cells, keys and labels, and the mapping to a store."""
