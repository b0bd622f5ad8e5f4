import os
import time
from pathlib import Path

import click

from benchmarks import against_fx, against_tilelens, commands, measure, nkibench, startup

PARTS = ("tilelens", "nkibench", "fx", "long", "startup", "commands")


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@click.option("--nkibench", "folder", type=click.Path(exists=True, path_type=Path), help="AccelOpt's NKIBench folder.")
@click.option("--only", default="*", help="A pattern for the NKIBench kernels to take.")
@click.option(
    "--kernel", "files", multiple=True, type=click.Path(exists=True, path_type=Path), help="A file for `commands`."
)
@click.option("--scale", default=1, help="Multiply the size of each workload.")
@click.option("--cpu-time", is_flag=True, help="Count CPU time, for a machine that is busy.")
def main(parts, folder, only, files, scale, cpu_time):
    """Print each ratio as a Markdown table, having checked the values behind it. Default: every part."""
    if "nkibench" in parts and folder is None:
        raise click.UsageError("give the folder with --nkibench")
    if cpu_time:
        measure.clock = lambda: time.process_time() + sum(os.times()[2:4])
    runs = {
        "tilelens": lambda: against_tilelens.run(scale),
        "nkibench": lambda: folder and nkibench.run(folder, only),
        "fx": lambda: against_fx.run(scale),
        "long": against_fx.run_long,
        "startup": startup.run,
        "commands": lambda: files and commands.run(files),
    }
    for part in parts or PARTS:
        runs[part]()


if __name__ == "__main__":
    main()
