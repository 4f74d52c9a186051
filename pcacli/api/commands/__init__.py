"""What each command does with one input, and `batch`, which runs one over many."""
