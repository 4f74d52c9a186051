"""The .pcai archive, one stage a file. docs/formats.md gives the layout.

channels -> tiles -> basis -> quantise -> entropy -> container, and polish after decoding.
All that decoding does is permanent.
"""

MAGIC = b"\x89PCAI\r\n"
SUFFIX = ".pcai"
