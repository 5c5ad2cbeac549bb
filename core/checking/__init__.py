"""The rules of checking a claim, on typed records and with no input or output."""
