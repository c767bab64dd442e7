"""`python -m seasmoke` is the `seasmoke` command."""

from seasmoke.cli import main

main()
