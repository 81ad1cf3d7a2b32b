"""These modules hold the model of study tactics: a mixture over what each session is for, and its manner."""
