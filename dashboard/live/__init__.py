"""Live classes: projects whose events arrive at a secret address while the class meets.

The project's journal is the only shared state. Each web process reads on in it before it answers, so
several processes agree, and a restart loses nothing.
"""
