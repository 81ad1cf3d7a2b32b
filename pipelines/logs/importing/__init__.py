"""These are the steps from opened tables to an event log, which every kind of log shares."""
