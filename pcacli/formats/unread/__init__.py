"""Files that pcacli does not read. They are refused by name, before they can pass for a table of text."""
