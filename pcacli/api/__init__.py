"""Source, then fit, then sink: the steps that the commands and Python callers share."""
