"""The mathematics: arrays in, arrays out. It knows no threads, files or options. Rows are observations."""
