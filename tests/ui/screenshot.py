"""python -m tests.ui.screenshot: draws the README's picture from the real window."""

import os
import tempfile

from PySide6.QtWidgets import QApplication

from clusterstudio.core.resources import MANUAL
from clusterstudio.ui.app import tame_the_interpreter
from clusterstudio.ui.window import Window
from tests.ui.driving import open_example, settle

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(XDG_CONFIG_HOME=home, XDG_DATA_HOME=home, XDG_STATE_HOME=home)
        application = QApplication(["clusterstudio", "-platform", "offscreen"])
        tame_the_interpreter(application)
        window = Window()
        window.resize(1440, 860)
        window.show()
        open_example(window, "iris")
        settle(window)
        window.grab().save(str(MANUAL / "window.png"))
        window.session.close()
