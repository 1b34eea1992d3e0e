"""Does the work of nemoclaw_plan or nemoclaw_step from the host's compiled copy of this code.

Nothing has to be packed, sent, unpacked and compiled. The request comes on standard input, and the last line is JSON.
"""

from __future__ import annotations

import gc
import json
import sys

gc.disable()  # Loading the code makes many objects and no garbage.

from .agent.steps import take_step  # noqa: E402
from .code import STARTED  # noqa: E402
from .errors import result_of  # noqa: E402
from .workstation import plan_workstation  # noqa: E402

gc.freeze()
gc.enable()

if __name__ == "__main__":
    request = json.load(sys.stdin)
    sys.stdout.write(f"{STARTED}\n")
    sys.stdout.flush()
    work = plan_workstation if sys.argv[1] == "nemoclaw_plan" else take_step
    sys.stdout.write(f"\n{json.dumps(result_of(lambda: work(**request)))}\n")
