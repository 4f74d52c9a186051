"""The .pcai archive, one stage a file. docs/formats.md gives the layout.

channels -> tiles -> basis -> quantise -> entropy -> container. All that decoding does is permanent.
"""
