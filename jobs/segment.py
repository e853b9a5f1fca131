"""`pnm segment`, as an entry point for `ray job submit`."""

import sys

from pnm_ray.cli.main import main

if __name__ == "__main__":
    main(["segment", *sys.argv[1:]])
