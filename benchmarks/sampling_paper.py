"""Time the 1,890 trials of Miel's paper, from raw text to the report: python -m benchmarks.sampling_paper DIR"""

import subprocess
import sys
import time
from pathlib import Path

from benchmarks import corpora

if __name__ == "__main__":
    out = Path(sys.argv[1])
    if out.exists():
        sys.exit(f"{out} exists, and a resumed run would not be a fair timing.")
    command = [sys.executable, "-m", "annotate", "reproduce", "sampling", "--data", corpora.folder() / "asap"]
    start = time.perf_counter()
    subprocess.run([*command, "--out", out], check=True)
    print(f"{time.perf_counter() - start:.0f} s")
