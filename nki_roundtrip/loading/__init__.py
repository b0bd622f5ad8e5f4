"""From a file and some flags to the launches that a command works on."""
