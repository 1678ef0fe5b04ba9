"""Runs one of the other programs with hooks on the shop's tools."""

import runpy
import sys

import goldtape
import shop

for name in shop.TOOLS:
    shop.TOOLS[name] = goldtape.tool(shop.TOOLS[name])
    setattr(shop, name, shop.TOOLS[name])

del sys.argv[0]
runpy.run_path(sys.argv[0], run_name="__main__")
