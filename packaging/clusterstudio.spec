# PyInstaller's recipe, which packaging/bundle.py runs.
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_submodules
from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

root = Path(SPECPATH).parent
# Readers and the API are imported by name, when they are first needed.
modules = [
    ".".join(path.relative_to(root).with_suffix("").parts)
    for path in (root / "clusterstudio").rglob("[!_]*.py")
]
analysis = Analysis(
    [str(root / "clusterstudio" / "__main__.py")],
    pathex=[str(root)],
    hiddenimports=modules + collect_submodules("openTSNE"),  # its compiled parts import others
    runtime_hooks=[str(root / "packaging" / "bundle_start.py")],
    datas=[(str(root / folder), f"clusterstudio/{folder}") for folder in ("resources", "docs")],
    # numba caches a kernel only if it can see its source file.
    module_collection_mode={"clusterstudio.kernels": "py"},
    # Optional imports of our libraries, which a developer's environment may hold.
    excludes=["tkinter", "matplotlib", "PIL", "pytest", "mypy", "IPython"],
)
code = PYZ(analysis.pure)


def icon():
    reader = QImageReader(str(root / "resources" / "icon.svg"))
    reader.setScaledSize(QSize(256, 256))
    if not reader.read().save(path := str(Path(workpath) / "icon.ico")):
        sys.exit(f"The icon cannot be made: {reader.errorString()}")
    return path


def program(name, **options):
    return EXE(code, analysis.scripts, exclude_binaries=True, name=name, **options)


programs = [program("clusterstudio")]
if sys.platform == "win32":  # where a program either always has a console, or never
    programs.append(program("clusterstudio-window", console=False, icon=icon()))
COLLECT(*programs, analysis.binaries, analysis.datas, name="clusterstudio")
