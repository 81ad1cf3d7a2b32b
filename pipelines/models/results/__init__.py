"""These modules hold what a fitted model says about its data."""
