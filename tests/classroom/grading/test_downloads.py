"""Whose file is whose, and what can be read."""

import io
import json
import unicodedata
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ufldl.classroom.grading import downloads
from ufldl.classroom.grading.downloads import open_submissions, safe_id
from ufldl.classroom.grading.uploads import read_work

TEXT = json.dumps({"cells": [{"cell_type": "code", "source": ["é = ", "1"]}]}, ensure_ascii=False)
NOTEBOOK = TEXT.encode()


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, contents in files.items():
            archive.writestr(name, contents)
    return buffer.getvalue()


def works_in(folder, contents, encoding="utf-8"):
    (folder / "class.zip").write_bytes(contents)
    with open_submissions(folder / "class.zip", ["05_hw"], encoding) as students:
        return {student.id: read_work(student) for student in students}


@pytest.mark.parametrize(
    ("names", "ids"),
    [
        (["s1.ipynb", "s2.v2.ipynb", "s3.ipynb.txt"], ["s1", "s2.v2", "s3"]),
        (["s1/a.ipynb", "s2/deep/b.ipynb", "s2/.ipynb_checkpoints/b.ipynb"], ["s1", "s2"]),
        (["all/s1/a.ipynb", "all/s2/a.ipynb", "__MACOSX/all/s1/._a.ipynb"], ["s1", "s2"]),
        (["all/s1.ipynb", "all/s2.ipynb"], ["s1", "s2"]),
        (["s1/05_hw.ipynb", "s1/05_hw-Copy1.ipynb"], ["s1"]),
        (["a_1001_5551_05_hw.ipynb", "a_LATE_1002_5552_x-1.ipynb"], ["a_1001", "a_1002"]),
        (["学生_1001_5551_a.ipynb", "学生_1001_5552_b.ipynb"], ["学生_1001"]),
        (["A B_7_assignsubmission_file_/a.ipynb", "A B_7_assignsubmission_file_/b"], ["A B_7"]),
        (
            ["A_7_assignsubmission_file/a.ipynb", "A_8_assignsubmission_file_a.ipynb"],
            ["A_7", "A_8"],
        ),
        ([unicodedata.normalize("NFD", "é.ipynb")], ["é"]),
        (["../../s1.ipynb", "/s2.ipynb", "s3\\a.ipynb"], ["s1", "s2", "s3"]),
    ],
)
def test_owners(tmp_path, names, ids):
    works = works_in(tmp_path, zipped(dict.fromkeys(names, NOTEBOOK)))
    assert list(works) == ids and all(work.notebooks for work in works.values())
    assert [path.name for path in tmp_path.iterdir()] == ["class.zip"]


@given(st.text(), st.text())
def test_ids_are_harmless_and_distinct(name, other):
    assert not set(safe_id(name)) & set("/\\<>\"'*?:[]\n") and safe_id(name)[0] != "."
    assert (safe_id(name) == safe_id(other)) == (name == other)


@pytest.mark.parametrize(
    "contents", [TEXT.encode("utf-8-sig"), TEXT.encode("utf-16"), NOTEBOOK + b"\r\n"]
)
def test_notebooks_as_editors_save_them(tmp_path, contents):
    works = works_in(tmp_path, zipped({"s1.zip": zipped({"work/a.ipynb": contents})}))
    assert works["s1"].notebooks[0].cells[0].source == "é = 1"


@pytest.mark.parametrize(
    ("name", "contents", "cause"),
    [
        ("a.ipynb", b"<!DOCTYPE html>", "not a notebook"),
        ("a.ipynb", b"[" * 100_000, "not a notebook"),
        ("a.ipynb", b'{"cells": [3]}', "damaged"),
        ("a.ipynb", b" " * (2**20 + 1), "larger than 1 MB"),
        ("a.zip", b"PK", "not a zip"),
        ("a.zip", zipped({"a": bytes(2**20), "b": b"b"}), "unpacks to more than 1 MB"),
    ],
    ids=["page", "nested", "bad cell", "huge", "bad zip", "zip bomb"],
)
def test_unreadable_files_are_named(tmp_path, monkeypatch, name, contents, cause):
    monkeypatch.setattr(downloads, "MAX_MEGABYTES", 1)
    monkeypatch.setattr(downloads, "MAX_UNZIPPED_MEGABYTES", 1)
    (problem,) = works_in(tmp_path, zipped({name: contents}))["a"].problems
    assert name in problem and cause in problem


def test_names_in_an_old_encoding(tmp_path):
    old = zipped({"XXXX.ipynb": NOTEBOOK}).replace(b"XXXX", "作业".encode("gbk"))
    with pytest.raises(ValueError, match="--zip-encoding"):
        works_in(tmp_path, old)
    assert list(works_in(tmp_path, old, "gbk")) == ["作业"]
    with pytest.raises(ValueError, match="not a whole zip"):
        works_in(tmp_path, old[:40])


def test_an_empty_folder_is_a_student_and_a_link_is_not_followed(tmp_path):
    for name in ("s1", "s2", "s3"):
        (tmp_path / name).mkdir()
    (tmp_path / "s1/a.ipynb").write_bytes(NOTEBOOK)
    (tmp_path / "s2/a.ipynb").symlink_to(tmp_path / "s1/a.ipynb")
    with open_submissions(tmp_path, [], "utf-8") as students:
        assert [len(read_work(student).notebooks) for student in students] == [1, 0, 0]
