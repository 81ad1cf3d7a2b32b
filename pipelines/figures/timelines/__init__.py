"""These modules draw events in their order, with a row for each learner or session."""
