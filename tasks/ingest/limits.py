"""What a file may hold. The limits on one item are in configs/expectations/items.yaml."""

MAX_UNPACKED_BYTES = 2 * 1024**3
"""Of a file, or of all that an archive unpacks to. MMLU-Pro's items take 10 MB, and one of its runs 17 MB."""

MAX_PACKING_RATIO = 500
"""MMLU-Pro's runs pack 5 to 1; a file of one repeated byte packs 1,000 to 1."""

ALWAYS_UNPACKED_BYTES = 64 * 1024**2
"""Up to this size the ratio is not asked."""

MAX_ARCHIVE_DEPTH = 3
MAX_NESTING = 32
"""Of lists and objects in one item. The deepest known layout has 4 levels."""

MAX_LIST_CELL_CHARS = 2_000_000
MAX_TABLE_CELLS = 100_000_000
"""Of a sheet or a Parquet file. 29 models' answers to MMLU-Pro take one million."""

MAX_REJECTED_SHARE = 0.5
"""A file with more of its rows set aside than this is not what it was taken for."""

MAX_RAW_CHARS = 10_000
"""How much of a rejected row is kept."""
