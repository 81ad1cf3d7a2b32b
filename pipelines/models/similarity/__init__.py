"""These modules measure how alike sequences are, and sort them by it."""
