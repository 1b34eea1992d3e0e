"""Usage: launch.py PROGRAM VERSION [ARGUMENT...]. Only this file is compiled anew on each call."""

import sys

sys.path.insert(0, __file__.rsplit("/", 2)[0])

from standins.dispatch import main

sys.exit(main(*sys.argv[1:]))
