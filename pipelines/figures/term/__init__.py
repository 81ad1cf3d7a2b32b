"""These modules draw a course's items and a class's weeks."""
