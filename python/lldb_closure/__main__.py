"""`python3 -m lldb_closure` is the `lldb-closure` command."""

import sys

from .launcher import main

if __name__ == "__main__":
    sys.exit(main())
