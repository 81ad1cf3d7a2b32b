"""These modules read clusters of sessions as tactics, and learners' mixes of them as strategies."""
