"""The exit statuses of a command that has no result to give its own."""

ERROR, INTERRUPTED = 2, 130
