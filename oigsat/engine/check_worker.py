"""The child process that checks one share of the leaves of a certificate's trees.

It is run as a script and imports only the checker's parts. Its arguments are the limit on its work,
its share and the number of shares. It reads the certificate, and prints its work if all is well.
"""

import json
import sys
from importlib import import_module
from pathlib import Path

if __name__ == "__main__":
    sys.path.append(str(Path(__file__).resolve().parents[1]))
    max_cells, share, shares = map(int, sys.argv[1:])
    import_module("checks.trees").SHARE.set((share, shares))
    work = import_module("checks.whole").Work(max_cells)
    with work:
        import_module("checks.command").class_of(json.load(sys.stdin.buffer))
    print(work.spent)
