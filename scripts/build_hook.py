"""Puts the worked lessons in the wheel, and nothing else that is in notebooks/."""

from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class Lessons(BuildHookInterface):
    def initialize(self, version: str, build_data: dict) -> None:
        for lesson in Path(self.root, "notebooks").glob("[0-9][0-9]_*.ipynb"):
            build_data["force_include"][str(lesson)] = f"ufldl/course/{lesson.name}"
