"""Talking to other people's servers."""

import warnings

# trafilatura probes for SOCKS support, which nothing here uses.
warnings.filterwarnings("ignore", message="SOCKS support")
