"""The command that installs ufldl: from the address in UFLDL_REPOSITORY, or else from a wheel."""

import os
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

MARK = "<!-- The book puts its own install command here. -->"
FROM_ADDRESS = """
```sh
pip install "ufldl[notebooks] @ git+{address}"
```
"""
FROM_WHEEL = """
Download <a href="../{name}" download>{name}</a>, and in its folder run:

```sh
pip install "./{name}[notebooks]"
```
"""


def add_install_command(app, name, source):
    if MARK not in source[0]:
        return
    if app.config.repository:
        command = FROM_ADDRESS.format(address=app.config.repository)
    else:
        root = Path(__file__).parents[2]
        Path(app.outdir).mkdir(parents=True, exist_ok=True)
        (wheel,) = WheelBuilder(str(root)).build(directory=str(app.outdir), versions=["standard"])
        command = FROM_WHEEL.format(name=Path(wheel).name)
    source[0] = source[0].replace(MARK, command)


def setup(app):
    app.add_config_value("repository", os.environ.get("UFLDL_REPOSITORY", ""), "env")
    app.connect("source-read", add_install_command)
    # The wheel holds the code as it is now, so its page is never up to date.
    app.connect("env-get-outdated", lambda *_: ["docs/install"])
