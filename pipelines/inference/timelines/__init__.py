"""These modules compute what timelines show: rows, their order, tables of events and time in states."""
