"""Set up `.venv` if it needs it, then run the app or the tests.

    python studio.py          opens the app; further arguments go to `pll app`
    python studio.py faces    installs dlib, and asks whether to download its face models
    python studio.py test     runs the linters and the tests; further arguments go to pytest

It uses only the standard library, so that it runs on a fresh machine.
"""

import hashlib
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent
SCRIPTS = ROOT / ".venv" / ("Scripts" if os.name == "nt" else "bin")
PYTHON = str(SCRIPTS / "python")
CPU_WHEELS = "https://download.pytorch.org/whl/cpu"
TESTED_TORCH = "torch==2.13.0+cpu"  # taken if pip's own indexes have it
TESTED_TORCHVISION = "torchvision==0.28.0"
BROWSERS = ("chromium", "chromium-browser", "google-chrome")
PROGRAMS = {  # the names that a program may have, and its Debian packages
    BROWSERS: ("chromium",),
    ("firefox-esr",): ("firefox-esr",),
    ("Xvfb",): ("xvfb", "libgl1-mesa-dri"),
    ("exiftool",): ("libimage-exiftool-perl",),
}
CONDAS = ("micromamba", "mamba", "conda")
DLIB = "dlib >=20 cpu*"  # conda would prefer a CUDA build, and earlier ones fail with NumPy 2
DLIB_HOME = SCRIPTS.parent / "dlib"


def succeeds(*command: str, quiet: bool = False) -> bool:
    return subprocess.run(command, cwd=ROOT, capture_output=quiet, check=False).returncode == 0


def must(*command: str) -> None:
    if not succeeds(*command):
        sys.exit(f"This step failed: {' '.join(command)}")


def output(*command: str) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()


def install(extras: str, *pip_flags: str) -> None:
    """Install once, and again whenever the dependency lists change."""
    requirements = (ROOT / "requirements.txt").read_text(encoding="utf-8")
    lists = requirements + (ROOT / "pyproject.toml").read_text(encoding="utf-8") + str(ROOT)
    stamp = (
        SCRIPTS.parent / f"installed-{hashlib.sha256((lists + extras).encode()).hexdigest()[:12]}"
    )
    if stamp.exists():
        return
    print("Installing into .venv, which takes a few minutes the first time.", flush=True)
    if not shutil.which("pip", path=SCRIPTS):
        must(sys.executable, "-m", "venv", str(SCRIPTS.parent))
    pip = (PYTHON, "-m", "pip", "install", "--quiet", *pip_flags)
    # On Linux, PyPI's torch is a CUDA build of several gigabytes. One already there is kept.
    if sys.platform == "linux" and not succeeds(PYTHON, "-m", "pip", "show", "torch", quiet=True):
        any_torch = next(line for line in requirements.split() if line.startswith("torch"))
        if not succeeds(*pip, TESTED_TORCH, quiet=True):
            must(*pip, any_torch, "--index-url", CPU_WHEELS)
    must(*pip, "--editable", f".{extras}")
    stamp.touch()


def install_programs() -> None:
    """Those that the tests drive, where apt allows it. Tests that lack theirs are skipped."""
    if not (hasattr(os, "geteuid") and os.geteuid() == 0 and shutil.which("apt-get")):
        return
    wanted = [packages for names, packages in PROGRAMS.items() if not any(map(shutil.which, names))]
    if wanted and succeeds("apt-get", "update", "-qq"):
        for packages in wanted:
            succeeds("apt-get", "install", "-y", "-qq", *packages)


def install_torchvision() -> None:
    """One test loads an export with it, and is skipped without it.

    It goes into a folder of its own and without its dependencies: PyPI's build would bring the CUDA
    torch, and beside the CPU one it would break the import of transformers.
    """
    if not (folder := SCRIPTS.parent / "torchvision").exists():
        pip = (PYTHON, "-m", "pip", "install", "--quiet", "--no-deps")
        succeeds(*pip, "--target", str(folder), TESTED_TORCHVISION)


def install_dlib(*test_packages: str) -> bool:
    """Get conda-forge's build if a conda is on PATH, since PyPI has only the source.

    It comes in an environment of its own, which `.venv` searches after its own packages.
    """
    if not (conda := next(filter(None, map(shutil.which, CONDAS)), None)):
        return False
    site = "import sysconfig; print(sysconfig.get_path('purelib'))"
    link = Path(output(PYTHON, "-c", site), "dlib-from-conda.pth")
    if link.exists() and all(any(DLIB_HOME.glob(f"conda-meta/{n}-*")) for n in test_packages):
        return True
    version = output(PYTHON, "-c", "import sys; print('%d.%d' % sys.version_info[:2])")
    shutil.rmtree(DLIB_HOME, ignore_errors=True)
    link.unlink(missing_ok=True)
    print("Installing dlib from conda-forge.", flush=True)
    source = ("--override-channels", "--channel", "conda-forge")
    create = (conda, "create", "--yes", "--quiet", "--prefix", str(DLIB_HOME), *source)
    if not succeeds(*create, f"python={version}", DLIB, *test_packages):
        return False
    python = DLIB_HOME / ("python.exe" if os.name == "nt" else "bin/python")
    lines = [output(str(python), "-c", site)]
    if os.name == "nt":
        lines.append(f"import os; os.add_dll_directory({str(DLIB_HOME / 'Library' / 'bin')!r})")
    if (runtime := DLIB_HOME / "lib" / "libstdc++.so.6").exists():
        # Otherwise NumPy loads the system's first, which may be too old for dlib.
        lines.append(f"import ctypes; ctypes.CDLL({str(runtime)!r})")
    link.write_text("\n".join(lines) + "\n", encoding="utf-8")
    if succeeds(PYTHON, "-c", "import numpy, dlib"):
        return True
    link.unlink()
    return False


def faces(arguments: list[str]) -> None:
    install("[encoders]")
    if not (succeeds(PYTHON, "-c", "import dlib", quiet=True) or install_dlib()):
        print(
            "Compiling dlib, which needs CMake and a C++ compiler, and takes about ten minutes. "
            "With micromamba or conda on PATH, a ready build is used instead.",
            flush=True,
        )
        must(PYTHON, "-m", "pip", "install", "--quiet", "--editable", ".[faces]")
    sys.exit(
        subprocess.run([PYTHON, "-m", "pll_core", "faces", *arguments], check=False).returncode
    )


def test(arguments: list[str]) -> None:
    # The tests start hundreds of processes. The first to need a module compiles it for the others.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with ThreadPoolExecutor(1) as beside:  # each of these steps uses only one core
        programs = beside.submit(install_programs)
        install("[dev,encoders,cluster]", "--no-compile")
        dlib = beside.submit(install_dlib, "face_recognition_models")
        install_torchvision()
        must(PYTHON, "-m", "ruff", "check", ".")
        must(PYTHON, "-m", "ruff", "format", "--check", ".")
        must(PYTHON, "-m", "mypy")
        must(str(SCRIPTS / "lint-imports"))
    programs.result()
    if not dlib.result() and any(map(shutil.which, CONDAS)):
        sys.exit("dlib could not be installed from conda-forge, so the faces cannot be tested.")
    if not any(map(shutil.which, BROWSERS)):
        must(PYTHON, "-m", "playwright", "install", "chromium")
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # two test processes share the cores
    # Ordered by their number of tests, the slow browser files would come last, and idle one core.
    sharing = ("--numprocesses=2", "--dist=loadfile", "--no-loadscope-reorder")
    must(PYTHON, "-m", "pytest", *sharing, *arguments)


def app(arguments: list[str]) -> None:
    install("[encoders]")
    command = [PYTHON, "-m", "pll_core", "app", *arguments]
    if os.name == "posix":  # so that stopping this process stops the server
        sys.stdout.flush()
        os.execv(PYTHON, command)
    sys.exit(subprocess.run(command, check=False).returncode)


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("PLL Studio needs Python 3.11 or newer.")
    if sys.argv[1:2] == ["test"]:
        test(sys.argv[2:])
    elif sys.argv[1:2] == ["faces"]:
        faces(sys.argv[2:])
    else:
        app(sys.argv[1:])
