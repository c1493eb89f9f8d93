import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def test_the_wheel_holds_every_package():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    folders = {path.parent.relative_to(ROOT) for path in ROOT.glob("clusterstudio/**/*.py")}
    assert {".".join(one.parts) for one in folders} <= {*project["tool"]["setuptools"]["packages"]}


@pytest.mark.skipif(sys.platform != "linux", reason="desktop entries are Linux's")
def test_the_desktop_entry_names_the_program_and_the_project_type(tmp_path):
    (program := tmp_path / "Città 5% $x").touch()
    script, data = ROOT / "packaging/desktop/install.sh", tmp_path / "share"
    subprocess.run(["sh", script, program], env=os.environ | {"XDG_DATA_HOME": data}, check=True)
    lines = (data / "applications/clusterstudio.desktop").read_text("utf-8").splitlines()
    entry = dict(line.split("=", 1) for line in lines[1:])
    assert entry["Exec"] == rf'"{tmp_path}/Città 5%% \\$x" %f'
    assert entry["MimeType"].strip(";") in (data / "mime/packages/clusterstudio.xml").read_text()
    assert (data / f"icons/hicolor/scalable/apps/{entry['Icon']}.svg").exists()
