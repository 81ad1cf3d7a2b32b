"""These modules take requests: the checks on each, uploads, and running on one's own machine."""
