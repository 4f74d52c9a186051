"""What is made of each block of rows, and where it goes."""
