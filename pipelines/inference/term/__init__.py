"""These modules follow a class through its term: the items that it reached, its weeks, and who is behind."""
