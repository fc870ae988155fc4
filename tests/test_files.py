import pytest

from ufldl.files import write_whole, writing_whole


def test_two_writers_leave_one_whole_file(tmp_path):
    path = tmp_path / "new folder" / "marks.csv"
    with writing_whole(path) as slow:
        slow.write(b"first ")
        write_whole(path, "a rival, café")
        assert path.read_text(encoding="utf-8") == "a rival, café"
        slow.write(b"writer")
    assert path.read_bytes() == b"first writer"
    assert list(path.parent.iterdir()) == [path]


def test_an_interruption_leaves_the_old_file_and_no_draft(tmp_path):
    path = tmp_path / "model.npz"
    path.write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt), writing_whole(path) as stream:
        stream.write(b"half")
        raise KeyboardInterrupt
    assert path.read_bytes() == b"old"
    assert list(tmp_path.iterdir()) == [path]


def test_the_file_has_the_usual_permissions(tmp_path):
    write_whole(tmp_path / "ours", b"")
    (tmp_path / "plain").write_bytes(b"")
    assert (tmp_path / "ours").stat().st_mode == (tmp_path / "plain").stat().st_mode
