import json
import zipfile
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
        (FORMAT_1.read_bytes().replace(b'"format":1', b'"format":4'), "newer"),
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


def test_chatgpts_citations_become_sources_and_no_word_is_lost(read):
    mark = "\ue200cite\ue202turn0\ue201"
    cited = {"matched_text": mark, "items": [{"url": "http://a.example", "title": "A"}]}
    old = {"start_ix": 2, "end_ix": 12, "metadata": {"url": "http://b.example"}}
    text = f'Ok【6†source】 \ue200entity\ue202["city","Paris","x"]\ue201 is big.{mark}'
    about = {"content_references": [cited], "citations": [old]}
    spoken = {"content_type": "audio_transcription", "text": "How big?"}
    mapping = {"a": node(None, "user", spoken), "b": node("a", "assistant", text, metadata=about)}

    asked, answer = (e.message for e in read(json.dumps({"mapping": mapping}).encode())[0].entries)

    assert (asked.text, answer.text) == ("How big?", "Ok [1] Paris is big. [2]")
    assert [source.url for source in answer.sources.sources] == [
        "http://b.example",
        "http://a.example",
    ]


def test_a_zip_as_downloaded_comes_in_and_one_bad_chat_costs_only_itself(tmp_path):
    blocks = [{"type": "thinking"}, {"type": "text", "text": "47 m.\ud83d"}]
    claude = {"name": "C", "chat_messages": [{"sender": "assistant", "content": blocks}]}
    output = [
        {"type": "reasoning", "content": [{"text": "hm"}]},
        {"type": "message", "content": blocks},
    ]
    web_ui = {"messages": [{"role": "assistant", "content": "", "output": output}]}
    with zipfile.ZipFile(tmp_path / "export.zip", "w") as archive:
        chats = [claude, {"title": "Broken", "mapping": None}, web_ui]
        archive.writestr("data/conversations.json", json.dumps(chats))
    told = []

    found = transfer.read_file(tmp_path / "export.zip", "/", told.append)

    assert [chat.entries[0].message.text for chat in found] == ["47 m.\ufffd"] * 2
    assert ["Broken" in line for line in told] == [True]


def test_a_part_of_a_zip_with_only_bad_chats_costs_only_itself(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("conversations-0.json", '[{"mapping": 1}]')
        archive.writestr("conversations-1.json", json.dumps([CHATGPT]))
    told = []

    assert len(transfer.read_file(tmp_path / "a.zip", "/", told.append)) == len(told) == 1


def test_what_claude_wrote_as_an_artifact_comes_in(tmp_path):
    made = {"type": "tool_use", "name": "artifacts", "input": {"content": "Dear Council"}}
    said = [{"sender": "human", "text": "Write it"}, {"sender": "assistant", "content": [made]}]
    (tmp_path / "a.json").write_text(json.dumps([{"name": "Letter", "chat_messages": said}]))

    (chat,) = transfer.read_file(tmp_path / "a.json", "/")

    assert "Dear Council" in chat.entries[-1].message.text
