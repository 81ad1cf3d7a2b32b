"""These modules decide what may be shown to others, and hide the rest."""
