"""The version of learnmap. The build reads it here, because a host runs the code without installing it."""

__version__ = "0.1.0"
