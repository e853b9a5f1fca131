"""python -m benchmarks.drills [DRILL ...]

Needs Linux, root (for mounts), SeaweedFS's `weed` on PATH, and PNM_DATA.
"""

import signal
import sys
import time
from collections.abc import Iterator

from benchmarks.drills import faults, submissions
from benchmarks.drills.site import open_site
from benchmarks.harness import print_table

DRILLS = {
    drill.__name__: drill
    for drill in [
        *(submissions.row_jobs, submissions.training_jobs),
        *(faults.refusals, faults.interrupt, faults.twins, faults.changed_input, faults.full_disk),
        *(faults.outage, faults.kills, faults.secrecy),
    ]
}


def run(names: list[str]) -> Iterator[tuple[str, str, float]]:
    with open_site() as site:
        for name in names:
            started = time.monotonic()
            yield name, DRILLS[name](site), time.monotonic() - started


# A shell makes a background job ignore Ctrl-C, and the drivers would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
print_table(["drill", "result", "seconds"], run(sys.argv[1:] or list(DRILLS)))
