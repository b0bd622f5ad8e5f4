import time
from pathlib import Path

import click

from benchmarks import against_fx, against_tilelens, measure, nkibench, startup

PARTS = ("tilelens", "nkibench", "fx", "long", "startup")


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@click.option("--nkibench", "folder", type=click.Path(exists=True, path_type=Path), help="AccelOpt's NKIBench folder.")
@click.option("--only", default="*", help="A pattern for the NKIBench kernels to take.")
@click.option("--scale", default=1, help="Multiply the size of each workload.")
@click.option("--cpu-time", is_flag=True, help="Count this process's CPU time, for a machine that is busy.")
def main(parts, folder, only, scale, cpu_time):
    """Print each ratio as a Markdown table, having checked the values behind it. Default: every part."""
    if "nkibench" in parts and folder is None:
        raise click.UsageError("give the folder with --nkibench")
    if cpu_time:
        measure.clock = time.process_time
    runs = {
        "tilelens": lambda: against_tilelens.run(scale),
        "nkibench": lambda: folder and nkibench.run(folder, only),
        "fx": lambda: against_fx.run(scale),
        "long": against_fx.run_long,
        "startup": startup.run,
    }
    for part in parts or PARTS:
        runs[part]()


if __name__ == "__main__":
    main()
