"""``python -m oigsat``."""

from oigsat.cli import main

if __name__ == "__main__":
    main()
