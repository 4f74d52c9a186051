"""Weka's ARFF. Its entry in the list loads the reader, so that other files need not."""
