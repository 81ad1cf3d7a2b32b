"""What goes with a grade: measures of each learner, and how each goes with the outcome."""
