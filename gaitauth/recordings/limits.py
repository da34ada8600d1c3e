"""How much a reader takes before it refuses. A day at 100 Hz is 8.64 million rows."""

from gaitauth.runtime.errors import ReadError

GIB = 2**30

MAX_FILE_BYTES = 8 * GIB
MAX_UNPACKED_BYTES = 32 * GIB  # of one archive
MAX_EXPANSION = 200  # sensor logs shrink 3 to 20 times in a zip
EXPANSION_ALLOWANCE_BYTES = 2**24  # below this, any expansion is harmless
MAX_ARCHIVE_DEPTH = 3
MAX_FOLDER_DEPTH = 8
MAX_FILES = 10_000
MAX_ROWS = 50_000_000
MAX_COLUMNS = 1_000
MAX_SHEET_CELLS = 50_000_000
MAX_TYPED_CELLS = 500_000_000  # of a Parquet file or a DataFrame
MAX_WRAPPED_JSON_BYTES = 2**28  # one object is parsed whole, into 20 times the memory
MAX_TABLES = 200  # sheets or sensors in one file
HEAD_BYTES = 2**16  # the column names must lie within this


def check(count: int, limit: int, what: str, label: str, cure: str = "split the recording") -> None:
    if count > limit:
        raise ReadError(f"{label}: more than the limit of {limit:,} {what}; {cure}")
