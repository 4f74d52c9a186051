"""The heading is the block of full-width rows just above the body: titles, the names, and annotations."""
