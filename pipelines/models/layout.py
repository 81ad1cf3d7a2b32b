"""Moved; this goes when its last importer has followed."""

from learnmap.pipelines.models.vector import *  # noqa: F403
