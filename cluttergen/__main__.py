"""python -m cluttergen, which is what torchrun starts."""

from cluttergen.cli import main

if __name__ == "__main__":
    main()
