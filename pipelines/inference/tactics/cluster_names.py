"""Moved; this goes when its last importer has followed."""

from learnmap.pipelines.models.naming import LONGEST_NAME, checked_cluster_names, numbered_if_alike

__all__ = ["LONGEST_NAME", "checked_cluster_names", "numbered_if_alike"]
