import json
from pathlib import Path

import pytest

from breezed.errors import Invalid
from breezed.store import transfer

FORMAT_1 = Path(__file__).with_name("format-1.jsonl")


def node(parent, role, text, **fields):
    return {
        "parent": parent,
        "message": {"author": {"role": role}, "content": {"parts": [text]}, **fields},
    }


CHATGPT = {
    "title": "Lights",
    "current_node": "first",
    "mapping": {
        "first": node("tool", "assistant", "47 m.\ue200cite\ue202turn0\ue201"),
        "root": {"parent": None, "message": None},
        "asked": node("root", "user", "How tall?", create_time=1.7e9),
        "tool": node("asked", "assistant", "search('tall')", recipient="browser"),
        "other": node("asked", "assistant", "Quite."),
    },
}
WEBUI = {
    "title": "Lights",
    "chat": {
        "history": {
            "currentId": "first",
            "messages": {
                "asked": {
                    "role": "user",
                    "content": "How tall?",
                    "parentId": None,
                    "timestamp": 1.7e9,
                },
                "first": {
                    "role": "assistant",
                    "content": '<details type="reasoning">hm</details>\n47 m.',
                    "parentId": "asked",
                },
                "other": {"role": "assistant", "content": "Quite.", "parentId": "asked"},
            },
        }
    },
}


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "export").write_bytes(content)
        return transfer.read_file(tmp_path / "export", "/")

    return read


@pytest.mark.parametrize("chat", [CHATGPT, WEBUI], ids=["ChatGPT", "Open WebUI"])
def test_another_products_export_keeps_its_title_times_and_branches(read, chat):
    (found,) = read(json.dumps([chat]).encode())

    assert [entry.message.text for entry in found.branch()] == ["How tall?", "47 m."]
    assert (found.record.name, len(found.entries), found.record.created) == (
        "Lights",
        3,
        "2023-11-14T22:13:20.000Z",
    )
    assert (
        read(json.dumps(chat, indent=2).replace("\n", "\r\n").encode("utf-8-sig"))[0].record.id
        == found.record.id
    )


def test_an_export_of_format_1_opens_whole():
    (found,) = transfer.read_file(FORMAT_1, "/")

    assert transfer.to_jsonl(found).splitlines()[1:] == FORMAT_1.read_bytes().splitlines()[1:]
    assert found.branch()[-1].message.sources.citations[0].verdict == "supported"


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"PK\x03\x04\xff", "zip file"),
        (b'[{"other": 1}]', "no chats"),
        (b"".join(FORMAT_1.read_bytes().splitlines(keepends=True)[:-1]), "cut short"),
        (FORMAT_1.read_bytes().replace(b'"format":1', b'"format":3'), "newer"),
    ],
    ids=range(4),
)
def test_what_cannot_be_imported_is_refused_with_the_cause(read, content, said):
    with pytest.raises(Invalid, match=said):
        read(content)


def test_open_webuis_sources_keep_their_numbers(tmp_path):
    origins = [
        {"source": "http://a.example", "title": "A"},
        {"source": "notes.txt"},
        {"source": "http://a.example"},
    ]
    answer = {
        "role": "assistant",
        "content": "Sunny [1].",
        "sources": [{"document": list("xyz"), "metadata": origins}],
    }
    (tmp_path / "chat.json").write_text(json.dumps({"messages": [answer]}))

    sources = transfer.read_file(tmp_path / "chat.json", "/")[0].entries[0].message.sources.sources

    assert [(s.n, s.title, s.url, s.passages) for s in sources] == [
        (1, "A", "http://a.example", ["x", "z"]),
        (2, "notes.txt", "", ["y"]),
    ]
