"""Starts the command line as a process of its own."""

import gc


def start() -> None:
    gc.set_threshold(50_000)  # Importing makes objects and no garbage, and the collector would take a tenth of it.
    from nki_roundtrip.cli import main

    main(prog_name="nki-roundtrip")


if __name__ == "__main__":
    start()
