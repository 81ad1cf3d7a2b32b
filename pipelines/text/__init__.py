"""These modules match and write words, for every other part."""
