"""These modules turn sequences and attributes into the arrays that a model is fitted to."""
