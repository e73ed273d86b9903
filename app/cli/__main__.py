"""`python -m app.cli`, which also works in a checkout that is not installed."""

import sys

from app.cli import main

sys.exit(main())
