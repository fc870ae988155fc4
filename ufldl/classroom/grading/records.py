"""What grading found in one submission, kept so that an unchanged one is not run again."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from ufldl.classroom.grading.course import Assignment
from ufldl.classroom.grading.verdict import Verdict
from ufldl.files import write_whole


@dataclass
class Record:
    """The marks themselves are in nbgrader's gradebook, where an instructor can change them."""

    student: str
    name: str
    platform_id: str
    late: bool
    fingerprint: str = ""
    """Of everything that the verdicts depend on. Empty if there was nothing to grade."""
    file: str = ""
    verdicts: dict[str, Verdict] = field(default_factory=dict)
    answers: dict[str, str | None] = field(default_factory=dict)
    """The code or text handed in for each exercise and question; None if it was not found."""
    doubts: list[str] = field(default_factory=list)
    """What the instructor should look at in the notebook."""
    file_doubts: list[str] = field(default_factory=list)
    """What the instructor should know about the files of the latest upload."""

    def save(self, assignment: Assignment) -> None:
        path = assignment.records_folder / f"{self.student}.json"
        write_whole(path, json.dumps(asdict(self), indent=1))


def load_records(assignment: Assignment) -> dict[str, Record]:
    """The records of everyone who has been graded, in this run or an earlier one."""
    records = map(_load, sorted(assignment.records_folder.glob("*.json")))
    return {record.student: record for record in records}


def _load(path: Path) -> Record:
    try:
        record = Record(**json.loads(path.read_bytes()))
        stored: dict = record.verdicts
        record.verdicts = {name: Verdict(**verdict) for name, verdict in stored.items()}
    except (ValueError, TypeError) as error:
        raise ValueError(f"{path} is damaged. Delete it, and grade that student again.") from error
    return record
