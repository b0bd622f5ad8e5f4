"""The `nki-roundtrip` command."""

import click

from nki_roundtrip.cli.check import check
from nki_roundtrip.cli.print import print_
from nki_roundtrip.cli.reporting import ReportingGroup
from nki_roundtrip.cli.run import run
from nki_roundtrip.cli.simulate import simulate


@click.group(
    cls=ReportingGroup,
    commands=[print_, check, simulate, run],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="nki-roundtrip")
def main() -> None:
    """Trace NKI kernels to Penguin IR, print them back as runnable NKI, and simulate them.

    TARGET is kernel.py or kernel.py::name. Loading a kernel runs its file, so use only files that you trust.

    Exit status: 0 fine, 1 a difference or an error in the kernel, 2 wrong usage, 3 a fault in this tool.
    """
