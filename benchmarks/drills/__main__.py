"""python -m benchmarks.drills [DRILL[:KILLS] ...]

Needs PNM_DATA. All but the `local_*` drills also need Linux, root (for mounts) and SeaweedFS's `weed` on PATH.
"""

import contextlib
import functools
import signal
import sys
import time
from collections.abc import Iterator

from benchmarks.drills import faults, kills, submissions
from benchmarks.drills.site import open_site
from benchmarks.harness import print_table

KILLS = {
    **{f"local_{job}": 35 for job in ("label", "decode", "align", "segment")},
    **{f"cluster_{job}": 12 for job in ("label", "decode", "align", "segment", "train")},
}
OTHERS = {
    drill.__name__: drill
    for drill in [
        *(submissions.row_jobs, submissions.training_jobs),
        *(faults.refusals, faults.interrupt, faults.twins, faults.changed_input, faults.full_disk),
        *(faults.outage, faults.secrecy),
    ]
}


def run(drills: list[str]) -> Iterator[tuple[str, str, float]]:
    with contextlib.ExitStack() as stack:
        site = functools.cache(lambda: stack.enter_context(open_site()))
        for drill in drills:
            started, (name, _, count) = time.monotonic(), drill.partition(":")
            place, _, job = name.partition("_")
            if name in OTHERS:
                result = OTHERS[name](site())
            elif place == "local":
                result = kills.kill_in_process(job, int(count or KILLS[name]))
            else:
                result = kills.kill_on_cluster(site(), job, int(count or KILLS[name]))
            yield name, result, time.monotonic() - started


# A shell makes a background job ignore Ctrl-C, and the drivers would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
print_table(["drill", "result", "seconds"], run(sys.argv[1:] or [*KILLS, *OTHERS]))
