"""The output of `--json`."""

import sys

from breezed.service.logfile import printable_json
from breezed_protocol import encode, ndjson_line


def print_json(value: object) -> None:
    """One line, in UTF-8 whatever the locale, which cannot drive a terminal."""
    sys.stdout.buffer.write(ndjson_line(printable_json(encode(value))))
