"""Chains and hidden Markov models whose initial and transition probabilities depend on covariates."""
