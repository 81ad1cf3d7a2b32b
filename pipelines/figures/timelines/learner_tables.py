"""Moved; this goes when its last importer has followed."""

from learnmap.pipelines.inference.timelines.learner_tables import *  # noqa: F403
