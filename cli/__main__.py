"""`python -m stancehouse.cli`."""

from stancehouse.cli.main import main

main()
