"""python packaging/bundle.py: builds dist/clusterstudio, a folder that runs without Python."""

import shutil
import sys

from studio import ROOT, install_qt_libraries, make_environment, run


def main() -> None:
    is_linux, bundle = sys.platform == "linux", ROOT / "dist" / "clusterstudio"
    if is_linux:
        install_qt_libraries()  # they are copied into the bundle
    make_environment("[bundle]")
    run("pyinstaller", "--noconfirm", "--log-level=WARN", "packaging/clusterstudio.spec")
    if is_linux:
        shutil.copytree(ROOT / "packaging" / "desktop", bundle / "desktop")
        shutil.copy(ROOT / "resources" / "icon.svg", bundle / "desktop")
    print(f"The bundle is {bundle}. Copy the whole folder.")


if __name__ == "__main__":
    main()
