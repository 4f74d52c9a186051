"""Files, threads and memory: what the rest needs from the machine."""
