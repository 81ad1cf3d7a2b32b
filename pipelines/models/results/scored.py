"""Moved; this goes when its last importer has followed."""

from learnmap.pipelines.models.model import Scored as Scored
