"""These modules look for the best parameters of a model, from many starts on many cores."""
