"""Starts the command line as a process of its own."""

import gc


def start() -> None:
    # Importing makes objects and no garbage. Searching them, then or at exit, would take a seventh of a short command.
    gc.set_threshold(0)
    import nki_roundtrip.api  # noqa: F401
    from nki_roundtrip.cli import main

    gc.freeze()
    gc.set_threshold(50_000)
    main(prog_name="nki-roundtrip")


if __name__ == "__main__":
    start()
