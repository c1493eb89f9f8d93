"""Make the environment in .venv, then open the window or run the checks.

python packaging/studio.py [FILE]    the window, on an example if no file is given
python packaging/studio.py check     linter, type checker, import rules and tests
"""

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from ctypes.util import find_library
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")

# What Qt loads from the system: the library, and its package under apt, dnf and pacman.
QT_LIBRARIES = (
    ("EGL", "libegl1", "mesa-libEGL", "libglvnd"),
    ("GL", "libgl1", "mesa-libGL", "libglvnd"),
    ("glib-2.0", "libglib2.0-0", "glib2", "glib2"),
    ("dbus-1", "libdbus-1-3", "dbus-libs", "dbus"),
    ("fontconfig", "libfontconfig1", "fontconfig", "fontconfig"),
    ("xkbcommon-x11", "libxkbcommon-x11-0", "libxkbcommon-x11", "libxkbcommon-x11"),
    ("xcb-cursor", "libxcb-cursor0", "xcb-util-cursor", "xcb-util-cursor"),
    ("xcb-icccm", "libxcb-icccm4", "xcb-util-wm", "xcb-util-wm"),
    ("xcb-keysyms", "libxcb-keysyms1", "xcb-util-keysyms", "xcb-util-keysyms"),
    ("xcb-shape", "libxcb-shape0", "libxcb", "libxcb"),
    ("xcb-randr", "libxcb-randr0", "libxcb", "libxcb"),
    ("xcb-xfixes", "libxcb-xfixes0", "libxcb", "libxcb"),
    ("xcb-sync", "libxcb-sync1", "libxcb", "libxcb"),
    ("X11-xcb", "libx11-xcb1", "libX11-xcb", "libx11"),
)
INSTALLERS = {
    "apt-get": "apt-get update && apt-get install -y",
    "dnf": "dnf install -y",
    "pacman": "pacman -S --needed --noconfirm",
}


def install_qt_libraries() -> None:
    missing = [row for row in QT_LIBRARIES if not find_library(row[0])]
    if not missing:
        return
    for column, (program, installer) in enumerate(INSTALLERS.items(), start=1):
        if not shutil.which(program):
            continue
        command = " ".join([installer, *sorted({row[column] for row in missing})])
        # sudo -n never asks for a password: it works at once or not at all.
        prefix = [] if os.geteuid() == 0 else ["sudo", "-n"]
        may_try = not prefix or shutil.which("sudo")
        if may_try and subprocess.call([*prefix, "sh", "-c", command]) == 0:
            return
        sys.exit(f"Qt needs system libraries. Run this, then try again:\n  sudo sh -c '{command}'")
    print("Qt may need these system libraries:", ", ".join(f"lib{row[0]}" for row in missing))


def make_environment(extras: str) -> None:
    """Installs again only when pyproject.toml has changed."""
    stamp = ENVIRONMENT / f"installed{extras}"
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print("Setting up the environment in .venv; the first time takes a few minutes.", flush=True)
    if not shutil.which("pip", path=PROGRAMS):
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    run("python", "-m", "pip", "install", "--quiet", "--editable", f".{extras}")
    stamp.write_text(wanted)


def run(program: str, *arguments: str, folder: Path | None = ROOT) -> None:
    if status := subprocess.call([str(PROGRAMS / program), *arguments], cwd=folder):
        sys.exit(status)


def main(arguments: list[str]) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036 - this script is what an old Python runs first
        sys.exit("Cluster Studio needs Python 3.11 or later.")
    if sys.platform == "linux":
        install_qt_libraries()
    if arguments[:1] != ["check"]:
        make_environment("")
        run("clusterstudio", *(arguments or ["--example", "iris"]), folder=None)
        return
    make_environment("[dev]")
    run("ruff", "check")
    run("ruff", "format", "--check")
    run("mypy")
    run("lint-imports")
    run("pytest", "-q", "-n", "auto", "--maxprocesses=4", "--dist=worksteal", *arguments[1:])


if __name__ == "__main__":
    main(sys.argv[1:])
