"""The sizes past which input is refused. docs/files.md states them."""

FILE_BYTES = 512 * 2**20
CLAIM_CHARACTERS = 2_000
DOCUMENT_CHARACTERS = 1_000_000
# Of a spreadsheet or a Parquet file, once it is decompressed.
UNPACKED_BYTES = 2 * FILE_BYTES
NESTING = 100
