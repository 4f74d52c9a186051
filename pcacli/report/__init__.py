"""An explanation as text, JSON, CSV, a plot or a page. Nothing is computed here."""
