"""An explanation as text, JSON, CSV, a plot or a page. No rows are read here."""
