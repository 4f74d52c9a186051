"""Plots. `layout.py` puts explain's together, and `distances.py` is check's."""
