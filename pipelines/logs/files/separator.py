"""Which character stands between the cells of a text file."""

import re

SEPARATORS = ",;\t|"
SNIFFED_CHARACTERS = 12_000
# A quoted cell, which may hold anything and may be cut off by the end of the sample.
QUOTED = re.compile(r'(?<![^,;\t|:\n ])"(?:[^"]|"")*(?:"|$)')


def find_separator(start: str) -> str:
    """Returns the separator that gives the most regular table from the start of a file."""
    outside = QUOTED.sub("x", start)
    present = [one for one in SEPARATORS if one in outside]
    # Moodle offers the colon for gradebooks. Elsewhere it is far likelier to be part of a time.
    if re.match(rf"(?!.*\d:\d\d)[^{SEPARATORS}\n]*:[^{SEPARATORS}\n]*\n", outside):
        present.append(":")
    if len(present) < 2:
        return present[0] if present else ","
    from clevercsv.consistency import ConsistencyDetector  # a tenth of a second
    from clevercsv.dialect import SimpleDialect

    whole_lines = outside.rpartition("\n")[0] or outside
    dialects = [SimpleDialect(one, "", "") for one in present]
    scores = ConsistencyDetector().compute_consistency_scores(whole_lines, dialects)
    return max(dialects, key=lambda one: scores[one].Q or 0).delimiter or ","
