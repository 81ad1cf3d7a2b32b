"""What the analyses share: their definition, the plan of a recipe, and running it."""
