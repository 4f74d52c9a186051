"""What marks a model's file. docs/formats.md describes the rest."""

FORMAT = "pcacli model"
VERSION = 2
LARGEST_BYTES = 2 << 30
