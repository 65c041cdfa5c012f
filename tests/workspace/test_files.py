import pytest

from breezed.errors import Forbidden
from breezed.limits import WORKSPACE_FILE_BYTES
from breezed.workspace import files


@pytest.fixture
def root(tmp_path):
    for name in (
        "outside",
        "w/a.md",
        "w/.env",
        "w/sub/b.log",
        "w/sub/keep.log",
        "w/data/keys.json",
    ):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("text")
    (tmp_path / "w/.gitignore").write_bytes(b"\xef\xbb\xbf*.log\r\nbuild\\\r\n[z-a]\r\n!\r\n")
    (tmp_path / "w/sub/.gitignore").write_text("!keep.log")
    (tmp_path / "w/link").symlink_to(tmp_path / "outside")
    return tmp_path / "w"


def paths(nodes):
    return [path for node in nodes for path in (node.path, *paths(node.children or []))]


def test_the_tree_leaves_out_what_is_hidden_ignored_private_or_outside(root):
    assert paths(files.tree(root, [root / "data"]).nodes) == ["sub", "sub/keep.log", "a.md"]


def test_a_cut_tree_says_so(root, monkeypatch):
    monkeypatch.setattr(files, "MAX_NODES", 2)

    assert "cut" in files.tree(root, []).diagnostics[0]


@pytest.mark.parametrize(
    "path", ["../outside", "link", "~/outside", ".env", "sub/../.env", "data/keys.json"]
)
def test_what_is_outside_hidden_or_private_cannot_be_read(root, path):
    for reading in (files.preview, files.read):
        with pytest.raises(Forbidden):
            reading(root, [root / "data"], path)


def test_only_text_of_a_modest_size_is_previewed(root):
    (root / "big").write_bytes(b"a" * (WORKSPACE_FILE_BYTES + 1))
    (root / "binary").write_bytes(b"\x00\xff")

    statuses = [files.preview(root, [], name).status for name in ("a.md", "big", "binary")]
    assert statuses == ["ok", "too-large", "unsupported"]
