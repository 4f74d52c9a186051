"""Making, saving and loading a fit."""
