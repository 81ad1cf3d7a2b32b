"""Any table with one row per event. Its columns are found by their names and their contents."""

from learnmap.pipelines.logs.sources.source import Source

SOURCE = Source(name="table", title="a table of events", recognise=lambda table: True, has_attributes=True)
