"""What a user is told when a job fails: its kind of cause, and never a message that may quote the data."""

import errno

BROKEN = "Something went wrong inside learnmap. Your data is unchanged, and the server's log has the details."
LATE = "This was stopped at its limit of {:g} seconds. Filter the log, or ask for less."
GREEDY = "This was stopped at its limit of {:g} MB of memory. Filter the log, or ask for less."
TOO_SMALL = "This needs more memory than this server has. Run learnmap on your own machine for it."
NO_MEMORY = "There was not enough memory. Filter the log, or ask for less."
KILLED = "The system killed the analysis, as it does when memory runs out. Try again, or filter the log."
CRASHED = "The analysis crashed ({}). That is a fault in learnmap. Your data is unchanged."
NO_DISK = "The server's disk is full. Try again when there is room."
NO_ACCESS = "The server may not read or write a file that it needs. Its log has the details."
NO_PROCESS = "The system refused to start another process. Try again in a minute."
NOT_INSTALLED = "learnmap is not installed completely: {} cannot be loaded. Install its requirements again."
CANNOT_START = "No analysis can run, because the process that runs them does not start. {}"
SYSTEM_ERRORS = {
    errno.ENOMEM: NO_MEMORY,
    errno.ENOSPC: NO_DISK,
    errno.EDQUOT: NO_DISK,
    errno.EACCES: NO_ACCESS,
    errno.EROFS: NO_ACCESS,
    errno.EAGAIN: NO_PROCESS,
}


def cause_of(error: Exception) -> str:
    """Say what kind of thing went wrong, for an exception that is not a user's mistake."""
    if isinstance(error, MemoryError):
        return NO_MEMORY
    if isinstance(error, ImportError):
        return NOT_INSTALLED.format(error.name or "a package")
    if isinstance(error, OSError) and error.errno in SYSTEM_ERRORS:
        return SYSTEM_ERRORS[error.errno]
    return BROKEN
