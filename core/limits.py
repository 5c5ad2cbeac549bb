"""The sizes past which input is refused. docs/files.md states them."""

FILE_BYTES = 512 * 2**20
CLAIM_CHARACTERS = 2_000
DOCUMENT_CHARACTERS = 1_000_000
