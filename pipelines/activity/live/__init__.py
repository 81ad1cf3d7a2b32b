"""A class whose events arrive while it meets: reading them, labelling them, and sending them."""
