"""The process that `run_child` starts: python -m cluttergen.called CALLER'S_ID COMMAND …"""

import signal
import sys

from cluttergen.cli import main
from cocoset.workers.serve import end_with

if __name__ == "__main__":
    # The caller passes Ctrl-C on as SIGTERM. Taking both would interrupt the cleaning up.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    end_with(int(sys.argv.pop(1)), signal.SIGTERM)
    main()
