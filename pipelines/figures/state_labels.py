"""Moved; this goes when its last importer has followed."""

from learnmap.pipelines.figures.state_colours import *  # noqa: F403
from learnmap.pipelines.inference.timelines.state_names import *  # noqa: F403
