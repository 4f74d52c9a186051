"""What is almost surely not data: fill codes, totals and repeated headers.

Each block gives `Evidence`, which merges. So a `Watch` judges a whole table in a pass that is made anyway.
"""
