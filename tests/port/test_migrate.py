"""`migrate`, and `--dialect` on the other commands, as a user runs them."""

import inspect
from pathlib import Path

import pytest
from click.testing import CliRunner

from nki_roundtrip.cli import main
from nki_roundtrip.porting.migration import bodies

IMPORTS = """\
import neuronxcc.nki as nki  # The old API.
import neuronxcc.nki.language as nl
import numpy as np
"""
KERNEL = '''

@nki.jit
def scale(x, factor=2.0):
  """Scales rows."""
  out = nl.ndarray(x.shape, x.dtype, buffer=nl.shared_hbm)
  p, f = nl.mgrid[0:8, 0:x.shape[1]]
  row = 8 * nl.program_id(0) + p
  # One stripe for each program.
  stripe = nl.load(x[row, f], mask=row < x.shape[0])
  nl.store(out[row, f], stripe * factor, mask=row < x.shape[0])
  return out
'''
HOST = """

def   expected( x ):   # Odd spacing, which must stay.
  return x*2


x = np.arange(57, dtype=np.float32).reshape(19, 3)
"""
SCAN = "(nki.isa.tensor_tensor_scan(stripe, stripe, 1, nl.mod, nl.add), stripe * factor)[1]"
LAUNCH = "assert (nki.simulate_kernel(scale[3], x) == expected(x)).all()\n"
SCRIPT = IMPORTS + KERNEL + HOST + LAUNCH


@pytest.fixture
def cli(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def invoke(*args, status=0):
        result = CliRunner().invoke(main, args, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return invoke


@pytest.fixture
def migrated(cli):
    def migrate(text, *options):
        Path("old.py").write_text(text)
        cli("migrate", "old.py", "-o", "new.py", *options)
        assert Path("old.py").read_text() == text
        assert sorted(path.name for path in Path().glob("*.py")) == ["new.py", "old.py"]
        return Path("new.py").read_text()

    return migrate


@pytest.fixture
def refusal(cli):
    def migrate(text):
        Path("old.py").write_text(text)
        message = cli("migrate", "old.py", "-o", "new.py", status=1).stderr
        assert [path.name for path in Path().glob("*.py")] == ["old.py"]
        return message

    return migrate


def test_only_kernels_imports_and_launches_change(migrated, cli):
    text = migrated(SCRIPT)
    assert text.startswith("import nki  # The old API.\nimport nki.isa as nisa\nimport nki.language as nl\n")
    assert '@nki.jit\ndef scale(x, factor=2.0):\n  """Scales rows."""\n' in text
    assert "\n    # One stripe for each program.\n    stripe = nl.ndarray(" in text
    assert text.endswith(HOST + "assert (nki.simulate(scale)(x) == expected(x)).all()\n")
    assert "neuronxcc" not in text
    assert " \n" not in text
    cli("run", "--roundtrip", "new.py")


@pytest.mark.parametrize("call", ["scale(x[:10])", "scale(x.astype(np.float16))", "scale(x, 3.0)", "scale[2](x)"])
def test_other_arguments_are_refused_on_entry(migrated, cli, call):
    Path("new.py").write_text(f"{migrated(SCRIPT)}{call}\n")
    assert "assertion-failed" in cli("run", "new.py", status=1).stderr


def test_each_launched_shape_gets_a_branch(migrated, cli):
    text = migrated(SCRIPT + "assert (scale[2](x[:10], factor=3) == 3 * x[:10]).all()\n")
    assert "if x.shape == (10, 3) and x.dtype == nl.float32 and factor == 3:" in text
    cli("run", "new.py")
    Path("new.py").write_text(text + "scale(x[:10])\n")
    assert "ported for other arguments" in cli("run", "new.py", status=1).stderr


@pytest.mark.parametrize(
    ("launch", "ported"),
    [
        ("nki.baremetal(scale, save_neff_name='a')[3](x)", "scale(x)"),
        ("nki.baremetal()(scale)[3](x)", "scale(x)"),
        ("run = nki.jit(scale, mode='simulation')\nrun[3](x)", "run = nki.simulate(scale)\nrun(x)"),
        ("scale[nl.nc(2) * 2](x)", "scale[2](x, grid=2 * 2)"),
        ("scale[nl.spmd_dim(nl.nc(2), 1 + 1),](x)", "scale[2](x, grid=(2 * (1 + 1)))"),
        ("n = 3\nnki.simulate_kernel(scale[n], x, factor=1,)", "n = 3\nnki.simulate(scale)(x, factor=1, grid=n,)"),
        ("n = (3,)\nrun = scale[n]\nrun(x)", "n = (3,)\nrun = functools.partial(scale, grid=n)\nrun(x)"),
        ("def first(scale): return scale[0]\nscale[3](x)", "def first(scale): return scale[0]\nscale(x)"),
        (
            "from neuronxcc.nki import typing as nt\nscale[3](nt.tensor[[19, 3], nl.float32])",
            "from nki import typing as nt\nscale(np.zeros([19, 3], nl.float32))",
        ),
        ("scale[3](nl.static_cast(x, np.float16))", "scale(np.asarray(x).astype(np.float16))"),
    ],
)
def test_launches_are_rewritten(migrated, launch, ported):
    assert migrated(f"{IMPORTS}{KERNEL}{HOST}{launch}\n").endswith(f"{HOST}{ported}\n")


def test_imports_keep_their_place_and_lose_what_is_gone(migrated):
    imports = inspect.cleandoc("""
        import numpy as np
        try:
            from neuronxcc import nki
            import neuronxcc.nki.compiler as ncc
            from neuronxcc.nki.language import ds, par_dim
            import os, neuronxcc.nki.language as nl
        except ImportError:
            raise
    """)
    lines = [
        "import nki",
        "import nki.isa as nisa",
        "from nki.language import ds",
        "import os",
        "import nki.language as nl",
    ]
    block = "".join(f"    {line}\n" for line in lines)
    assert f"try:\n{block}except ImportError:" in migrated(imports + "\n" + KERNEL + HOST + LAUNCH)


def test_tensors_and_constants_inside_arguments_are_checked(migrated, cli):
    text = migrated(
        IMPORTS
        + inspect.cleandoc("""
        import dataclasses

        @dataclasses.dataclass(frozen=True)
        class Config:
            op: object = nl.subtract
            dtype: object = np.float16

        def combine(pair, config):
            out = nl.ndarray((4, 4), config.dtype, buffer=nl.shared_hbm)
            offsets = nl.load(nl.shared_constant(np.arange(16, dtype=np.float32).reshape(4, 4)))
            nl.store(out, config.op(nl.load(pair[0]), nl.load(pair[1])) + offsets)
            return out

        ones = np.ones((4, 4), np.float32)
        assert (nki.simulate_kernel(combine, (3 * ones, ones), Config()).ravel() == np.arange(2, 18)).all()
    """)
        + "\n"
    )
    assert "\nCOMBINE_CONSTANT = np.array(" in text
    cli("run", "new.py")
    Path("new.py").write_text(text + "combine((ones, ones), Config(op=nl.add))\n")
    assert "ported for another config" in cli("run", "new.py", status=1).stderr


@pytest.mark.parametrize(
    "spare", ["@nki.jit\ndef spare(x): return x\n", "def spare(x):\n  return x\nlater = lambda: nki.baremetal(spare)\n"]
)
def test_a_kernel_that_was_not_launched_cannot_run(migrated, cli, spare):
    Path("new.py").write_text(migrated(SCRIPT + spare) + "spare(x)\n")
    assert "spare is still Beta 1 code" in cli("run", "new.py", status=1).stderr


def test_flags_stand_in_for_a_launch(migrated):
    text = migrated(IMPORTS + KERNEL, "--arg", "x=bfloat16[20,4]", "--grid", "3", "--line-length", "80")
    assert "x.shape == (20, 4) and x.dtype == nl.bfloat16" in text
    assert max(len(line) for line in text.splitlines() if "#" not in line) <= 80


def test_line_endings_and_encoding_are_kept(cli):
    head = "# coding: latin-1\r\n# café\r\n".encode("latin-1")
    Path("old.py").write_bytes(head + SCRIPT.replace("\n", "\r\n").encode())
    cli("migrate", "old.py", "-o", "new.py")
    text = Path("new.py").read_bytes()
    assert text.startswith(head)
    assert text.count(b"\n") == text.count(b"\r\n")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (SCRIPT.replace("stripe * factor", SCAN), "old.py:14: error[cannot-port]"),
        (SCRIPT + "scale[2](x)\n", "another grid"),
        (SCRIPT + "n = 3\nrun = scale[n]\nnki.simulate_kernel(run, x)\n", "write the grid in this call"),
        ("import os\n" + SCRIPT.replace("* factor", "* int(os.getenv('GAIN', 2))"), "`os.getenv` is a function"),
        (SCRIPT + "print(nl.par_dim(4))\n", "fails at `print(nl.par_dim(4))`"),
        (IMPORTS + KERNEL.replace("factor=2.0", "factor=2.0, hook=print") + HOST + LAUNCH, "`hook` is a builtin"),
    ],
)
def test_nothing_is_written_for_what_cannot_be_ported(refusal, text, cause):
    assert cause in refusal(text)


def test_a_wrong_port_is_caught_even_if_the_launch_passes_zeros(refusal, monkeypatch):
    write_line = bodies.NkiDraft.write_line
    monkeypatch.setattr(
        bodies.NkiDraft, "write_line", lambda self, text="": write_line(self, text.replace("2.0", "2.01"))
    )
    assert "error[port-differs]" in refusal(IMPORTS + KERNEL + "scale[3](np.zeros((19, 3), np.float32))\n")


def test_the_input_is_never_overwritten(cli):
    Path("old.py").write_text(SCRIPT)
    Path("link.py").symlink_to("old.py")
    for output in ("old.py", "link.py"):
        cli("migrate", "old.py", "-o", output, status=2)
    assert Path("old.py").read_text() == SCRIPT


def test_an_existing_output_is_replaced_only_by_force(cli):
    Path("old.py").write_text(SCRIPT)
    Path("new.py").write_text("# Edited by hand.\n")
    assert "--force" in cli("migrate", "old.py", "-o", "new.py", status=2).stderr
    assert Path("new.py").read_text() == "# Edited by hand.\n"
    cli("migrate", "old.py", "-o", "new.py", "--force")
    assert "def scale" in Path("new.py").read_text()


@pytest.mark.parametrize(
    ("setup", "factor"),
    [
        ("GAIN = 2", "GAIN"),
        ("stripe = 2\ndef gain(): return stripe", "gain()"),
        ("GAIN = 2\ndef gain(value=GAIN): return value", "gain()"),
        ("GAIN = 2", "[GAIN for _ in range(1)][0]"),
        ("class Tuning: gain = 2", "Tuning().gain"),
        ("GAIN = 2\nclass Tuning:\n  def gain(self): return GAIN\ntuning = Tuning()", "tuning.gain()"),
        ("import types\nargs = types.SimpleNamespace(gain = 2, log=print)", "args.gain"),
        ("gain = 2\nGAINS = {'a': [gain]}", "GAINS['a'][0]"),
        ("def make(value): return lambda: value\ngain = make(value = 2)", "gain()"),
        ("import functools\nGAIN = 2\n@functools.cache\ndef gain(): return GAIN", "gain()"),
        ("from math import floor as down\nGAIN = 2", "down(GAIN)"),
        ("top = 2\nstack = [top, top]", "stack.pop()"),
        ("TABLE = np.full(3, fill_value = 2)", "int(TABLE[1])"),
        ("def two(): return 2\ndef three(): return 3\nat = 2\ngain = [0, 0, two, three][at]", "gain()"),
    ],
)
def test_what_a_kernel_read_from_outside_is_checked(migrated, cli, setup, factor):
    text = migrated(f"{IMPORTS}{setup}\n{KERNEL.replace('* factor', f'* {factor}')}{HOST}{LAUNCH}")
    Path("new.py").write_text(text.replace(setup, setup.replace("= 2", "= 3")))
    assert "ported for another" in cli("run", "new.py", status=1).stderr


def test_the_globals_of_another_module_are_checked(cli):
    Path("tuning.py").write_text("GAIN = 2\ndef gain(): return GAIN\n")
    Path("old.py").write_text("from tuning import gain\n" + SCRIPT.replace("* factor", "* gain()"))
    cli("migrate", "old.py", "-o", "new.py")
    assert "# It no longer calls gain," in Path("new.py").read_text()
    Path("tuning.py").write_text("GAIN = 30\ndef gain(): return GAIN\n")
    assert "ported for another tuning_module.GAIN" in cli("run", "new.py", status=1).stderr


def test_values_are_taken_at_each_launch(migrated, cli):
    launches = "for gain in (2, 3):\n  tuning.gain = gain\n  assert (scale[3](x, tuning) == gain * gain * x).all()\n"
    kernel = KERNEL.replace("* factor", "* factor.gain * gain")
    migrated(f"{IMPORTS}{kernel}{HOST}import types\ntuning = types.SimpleNamespace()\n{launches}")
    cli("run", "new.py")


@pytest.mark.parametrize(
    "launches",
    [
        "programs = 3\nscale[programs](x)",
        "scale[3](x)\nif 3 == 2:\n  scale[2](x)",
        "scale[2](x[:10])\nprograms = 3\nscale[programs](x)",
        "def run(kernel, programs): return 'é', kernel[programs](x)\nrun(scale, programs= 3)",
    ],
)
def test_another_grid_is_refused_on_entry(migrated, cli, launches):
    text = migrated(f"{IMPORTS}{KERNEL}{HOST}{launches}\n")
    Path("new.py").write_text(
        text.replace("programs = 3", "programs = 2").replace("programs= 3", "programs=2").replace("3 == 2", "True")
    )
    assert "ported for another grid" in cli("run", "new.py", status=1).stderr


def test_an_allocator_with_a_name_of_its_own_is_dropped(migrated):
    placed = "  spare = nl.ndarray((8, 3), x.dtype, buffer=place(base_addr=0))\n  p, f ="
    head = IMPORTS + "place = nki.compiler.sbuf.mod_alloc\n"
    assert "\nplace = None\n" in migrated(head + KERNEL.replace("  p, f =", placed) + HOST + LAUNCH)


def test_comments_are_kept_or_listed(cli):
    text = SCRIPT.replace("@nki.jit", "@nki.jit  # Hot.").replace("x.dtype, ", "x.dtype,  # Same type.\n    ")
    Path("old.py").write_text(text.replace("  row =", "  # Only an index.\n  row ="))
    assert "only the old file has them: 12\n" in cli("migrate", "old.py", "-o", "new.py").stderr
    assert "@nki.jit  # Hot.\n" in Path("new.py").read_text()
    assert "  # Same type.\n  out = " in Path("new.py").read_text()


def test_only_what_is_missing_is_imported_and_at_the_top_level(migrated):
    early = "def early():\n  import neuronxcc.nki.language as nl\n"
    imports = IMPORTS.replace(
        "import numpy as np", "np = __import__('numpy')\nfrom neuronxcc.nki.language import mgrid"
    )
    text = migrated(early + imports + KERNEL.replace("nl.mgrid", "mgrid") + HOST + LAUNCH)
    assert "\nimport nki.isa as nisa\n" in text
    assert "import numpy" not in text


def test_a_migrated_file_is_not_migrated_again(migrated, cli):
    migrated(SCRIPT)
    assert "already written for today's NKI" in cli("migrate", "new.py", "-o", "newer.py", status=1).stderr


def test_print_and_run_take_a_dialect(cli):
    Path("old.py").write_text(SCRIPT)
    cli("print", "old.py", "--dialect", "nki", "-o", "printed.py")
    text = Path("printed.py").read_text()
    assert "import nki.isa as nisa" in text
    assert cli("print", "printed.py").stdout == text
    assert "import neuronxcc.nki as nki" in cli("print", "printed.py", "--dialect", "beta1").stdout
    assert cli("run", "--roundtrip", "--dialect", "nki", "old.py").stderr.endswith("1 launches round-tripped\n")
    Path("old.py").write_text(SCRIPT.replace("stripe * factor", SCAN))
    cli("run", "old.py")
    assert "cannot-port" in cli("run", "--dialect", "nki", "old.py", status=1).stderr


def test_the_docs_show_what_the_example_becomes(migrated):
    root = Path(__file__).parents[2]
    shown = (root / "docs/porting.md").read_text(encoding="utf-8").split("```python\n")[1].split("```")[0]
    assert shown in migrated((root / "examples/masked_add.py").read_text(encoding="utf-8"))
