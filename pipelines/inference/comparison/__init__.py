"""These modules compare groups of learners, with the learner as the unit of every test."""
