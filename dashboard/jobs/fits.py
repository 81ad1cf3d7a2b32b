"""Moved to pipelines/analyses/core/fits.py."""

from learnmap.pipelines.analyses.core.fits import fingerprint as fingerprint
