"""Each analysis is defined here once, for the pages, the commands, the recipe and the report."""
