"""Parquet tables under DuckDB views."""
