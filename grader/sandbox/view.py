"""What the sandbox can see: Python and labkit, both read-only, and an empty scratch folder."""

import os
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

import labkit
from labkit.labs import lab_dirs
from labkit.sandbox.walls import CODE_FOLDER, SCRATCH

RUNNER_ROOT = "/runner"

LIBRARIES = ("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/etc/ld.so.cache")
OF_A_PYTHON = ("bin", "include", "lib", "lib64", "pyvenv.cfg")
PACKAGES = ("torch", "numpy", "triton")
# Triton compiles a launcher with the host's C compiler, and finds the driver with ldconfig.
FOR_A_GPU = (
    *("/bin", "/sbin", "/usr/bin", "/usr/sbin", "/usr/include", "/usr/libexec", "/etc/alternatives"),
    *("/usr/local/nvidia", "/sys/bus/pci", "/sys/devices", "/sys/module"),
)
# A wheel installs these beside torch.
OF_THE_SERVICE = (
    "accounts",
    "assess",
    "fixtures",
    "grader",
    "integrations",
    "jobs",
    "labs",
    "problems",
    "progress",
    "review",
    "roofmark",
    "workbench",
)


def package_folders() -> list[Path]:
    specs = filter(None, map(find_spec, PACKAGES))
    return sorted({Path(spec.origin).parents[1] for spec in specs if spec.origin})


def secrets_of_the_service() -> list[Path]:
    """The paths to hide from the sandbox, even if they lie inside Python's own folders."""
    installed = [folder for folder in package_folders() if (folder / "labkit").exists()]
    code = [root / name for root in {Path(labkit.__file__).parents[1], *installed} for name in OF_THE_SERVICE]
    named = [os.environ.get("ROOFMARK_DATA_DIR", ""), *os.environ.get("ROOFMARK_MODULE_DIRS", "").split(",")]
    folders = [*code, *lab_dirs(), *(Path(each.strip()).expanduser() for each in named if each.strip())]
    return [folder.resolve() for folder in folders if folder.is_dir()]


def mounts(device_type: str) -> Iterator[str]:
    """As options for bwrap. Each sandbox then mounts its own /proc, code and scratch folder."""
    # Linux refuses a new /proc where the only one has parts covered, as bwrap's has.
    yield from ("--bind", "/proc", "/proc", "--dev", "/dev", "--dir", CODE_FOLDER, "--tmpfs", SCRATCH)
    if device_type == "cpu":
        # It reads as zeros too, but cannot be mapped to make shared memory.
        yield from ("--dev-bind", "/dev/full", "/dev/zero")
    pythons = [Path(prefix, name) for prefix in {sys.base_prefix, sys.prefix} for name in OF_A_PYTHON]
    system = map(Path, (*LIBRARIES, *(FOR_A_GPU if device_type == "cuda" else ())))
    visible = [path for path in (*system, *pythons, *package_folders()) if path.exists()]
    for path in visible:
        yield from ("--ro-bind", str(path), str(path))
    # A secret can be reached by several paths, as a venv's lib64 is a link to its lib.
    resolved = {path: path.resolve() for path in visible}
    for secret in secrets_of_the_service():
        for path, target in resolved.items():
            if secret.is_relative_to(target):
                inside = str(path / secret.relative_to(target))
                yield from ("--tmpfs", inside, "--remount-ro", inside)
    yield from ("--ro-bind", str(Path(labkit.__file__).parent), f"{RUNNER_ROOT}/labkit")
    for node in Path("/dev").glob("nvidia*") if device_type == "cuda" else ():
        yield from ("--dev-bind", str(node), str(node))
    yield from ("--remount-ro", "/dev", "--remount-ro", "/", "--chdir", SCRATCH)


def environment(device_type: str) -> dict[str, str]:
    """Passes on only the worker's variables that choose the GPU and locate its driver."""
    fixed = {
        "HOME": SCRATCH,
        "PWD": SCRATCH,
        "TMPDIR": SCRATCH,
        "PATH": "/usr/bin:/bin",
        "LC_ALL": "C.UTF-8",
        "OMP_NUM_THREADS": "1",
    }
    of_the_gpu = (
        ("CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER", "LD_LIBRARY_PATH") if device_type == "cuda" else ()
    )
    return fixed | {name: os.environ[name] for name in of_the_gpu if name in os.environ}
