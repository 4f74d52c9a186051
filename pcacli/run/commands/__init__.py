"""What each command does with one data set."""
