"""An id for each sentence of one output, with none used twice."""

import re
lazy import sqlite3

_NUMBER = re.compile("[1-9][0-9]{0,17}")
_TAKE = """
    INSERT INTO ids VALUES (?, ?) ON CONFLICT DO UPDATE SET uses = uses + 1
    RETURNING uses
"""


class SentenceIds:
    def __init__(self) -> None:
        self._count = 0
        # Until a sentence has an id of its own, they are only counted. From then on
        # they are kept in a temporary database, which holds little in memory.
        self._counted = 0
        self._used: sqlite3.Connection | None = None

    def assign(self, given: str | None) -> str:
        """Its own or its number, with -2, -3 and so on after one that is taken."""
        self._count += 1
        if self._used is None:
            if given is None:
                return str(self._count)
            self._counted, self._used = self._count - 1, sqlite3.connect("")
            self._used.execute("CREATE TABLE ids (id PRIMARY KEY, uses) WITHOUT ROWID")
        name = given or str(self._count)
        while (uses := self._take(name)) > 1:
            name = f"{name}-{uses}"
        return name

    def close(self) -> None:
        if self._used is not None:
            self._used.close()

    def _take(self, name: str) -> int:
        """How often it has been asked for."""
        assert self._used is not None
        was_counted = _NUMBER.fullmatch(name) is not None and int(name) <= self._counted
        return self._used.execute(_TAKE, (name, 1 + was_counted)).fetchone()[0]
