"""Matrix Market, by itself or with the names that 10x Genomics keeps beside it."""
