import sys

from antroute.cli import main

sys.exit(main())
