"""The story of a world and its family tree: the record, its exports and its panels."""
