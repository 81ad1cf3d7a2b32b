"""These modules weigh the evidence for one map: its key actions, its shape and its memory."""
