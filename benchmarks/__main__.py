import argparse
import os
import platform
from importlib import import_module

import kinase_nb as kn

PARTS = (
    "sweep",
    "credit",
    "functions",
    "network",
    "rules",
    "recordings",
    "tables",
    "wide",
    "startup",
    "explorers",
    "browser",
)

parser = argparse.ArgumentParser(prog="python -m benchmarks")
parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)} (default: all)")
parts = parser.parse_args().parts or PARTS
if unknown := set(parts) - set(PARTS):
    parser.error(f"no such part: {', '.join(unknown)}")

print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
print("; ".join(kn.backends.load(name).describe() for name in kn.backends.available()))
for part in parts:
    print(f"\n## {part}\n", flush=True)
    import_module(f"benchmarks.{part}").main()
