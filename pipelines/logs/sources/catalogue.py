"""All the kinds of log that are known."""

from learnmap.pipelines.logs.sources import (
    caliper,
    canvas,
    daily_totals,
    datashop,
    edx,
    flora,
    justhink,
    long_table,
    progsnap,
    wide_table,
    xapi,
    xes,
)
from learnmap.pipelines.logs.sources.moodle import legacy, logstore, report

# In the order in which they are tried: the plain tables, which accept most, come last.
SOURCES = {
    source.name: source
    for source in (
        legacy.SOURCE,
        report.SOURCE,
        logstore.SOURCE,
        canvas.SOURCE,
        canvas.LIVE_EVENTS,
        edx.SOURCE,
        xapi.SOURCE,
        caliper.SOURCE,
        progsnap.SOURCE,
        datashop.SOURCE,
        flora.SOURCE,
        xes.SOURCE,
        justhink.SOURCE,
        daily_totals.SOURCE,
        wide_table.SOURCE,
        long_table.SOURCE,
    )
}
