"""Lets `python -m ibayes` stand for the `ibayes` command."""

import sys

from ibayes.cli import main

if __name__ == "__main__":
    sys.exit(main())
