"""Tells lit which files are tests. It is a module of its own so that lit's workers can import it."""

from pathlib import Path

import lit.formats


class FilesWithRunLines(lit.formats.ShTest):
    """A file is a test if it has a RUN line; any other is some test's input."""

    def getTestsForPath(self, suite, path, lit_config, local_config):
        for test in super().getTestsForPath(suite, path, lit_config, local_config):
            if b"RUN:" in Path(test.getSourcePath()).read_bytes():
                yield test
