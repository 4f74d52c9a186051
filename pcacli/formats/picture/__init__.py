"""Pictures: `decode` and `encode` go between files and pixels, `reader` and `writer` on to rows and back."""
