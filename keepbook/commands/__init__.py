"""One module a command, each with a `command` that is imported only when it runs."""
