"""The long fault run: python -m benchmarks.faults [PAGES]"""

import os
import sys
import tempfile
import time
from pathlib import Path

from tests.support.faults import fault_run
from tests.support.stack import Stack

KILLS, OUTAGE_SECONDS = 20, 30

if __name__ == "__main__":
    pages = int(sys.argv[1]) if sys.argv[1:] else 2000
    with tempfile.TemporaryDirectory() as folder:
        os.environ["CUTLINE_BLOBS"] = f"{folder}/blobs"
        stack, began = Stack(Path(f"{folder}-stack")), time.monotonic()
        try:
            waits = fault_run(stack, folder, pages, KILLS, OUTAGE_SECONDS)
        finally:
            stack.remove()
    print(f"{pages} pages in {time.monotonic() - began:.0f} s: nothing lost, nothing doubled")
    print(f"{len(waits)} pages were left by killed workers; the longest waited {max(waits, default=0):.0f} s")
