"""The commands as project.yml calls them.

On Windows, `spacy project run` leaves the quotes on an argument that it split off.
"""

import sys

from . import main


def unquoted(argument: str) -> str:
    is_quoted = len(argument) > 1 and argument[0] == argument[-1] == '"'
    return argument[1:-1] if is_quoted else argument


if __name__ == "__main__":
    main(list(map(unquoted, sys.argv[1:])))
