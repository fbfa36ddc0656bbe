"""What the tests of pages share."""

import json
from contextlib import redirect_stdout
from io import StringIO

from antroute.cli import main


def command(*arguments):
    with redirect_stdout(StringIO()) as out:
        assert main([*map(str, arguments), "--json"]) == 0
    return json.loads(out.getvalue())
