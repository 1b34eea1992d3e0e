"""Makes a plan from the host's compiled copy of this code: a request on standard input, and one line of JSON back.

It does what the module nemoclaw_plan does, with nothing to pack, send, unpack and compile.
"""

from __future__ import annotations

import json
import sys

from .errors import result_of
from .workstation import plan_workstation

if __name__ == "__main__":
    sys.stdout.write(f"\n{json.dumps(result_of(lambda: plan_workstation(**json.load(sys.stdin))))}\n")
