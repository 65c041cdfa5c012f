import tomllib
from pathlib import Path

import msgspec
import pytest

from breezed.config import file
from breezed.errors import Invalid

EXAMPLE = Path(__file__).parents[2] / "config.example.toml"


@pytest.fixture
def load(tmp_path):
    def load(content):
        (tmp_path / "c.toml").write_bytes(
            content if isinstance(content, bytes) else content.encode()
        )
        return file.load(tmp_path / "c.toml")

    return load


def test_the_example_as_it_stands_is_the_defaults():
    assert file.load(EXAMPLE) == file.Config()


def test_the_example_shows_every_key_with_a_valid_value(load):
    text = EXAMPLE.read_text().replace("\n#> ", "\n")
    shown, config = tomllib.loads(text), load(text)

    assert set(shown) == set(file.Config.__struct_fields__)
    assert set(shown.pop("providers")["example"]) == set(file.ProviderEntry.__struct_fields__)
    servers = shown.pop("mcp").values()
    assert {key for server in servers for key in server} == set(file.McpServer.__struct_fields__)
    assert {name: set(table) for name, table in shown.items()} == {
        name: set(msgspec.structs.asdict(getattr(config, name))) for name in shown
    }


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("[server]\nprot = 1", "unknown key `server.prot` (did you mean `port`?)"),
        ("[Server]", "did you mean `server`?"),
        ("port = 1", "it belongs under `[server]`"),
        ("[providers.mine]\nbaseurl = 'x'", "`providers.mine.baseurl` (did you mean `base_url`?)"),
        ("[providers.mine]\nbase_url = 'localhost:8000'", "a URL that starts with http://"),
        ("[providers.mine]\nbase_url = 'localhost:8000'", "`providers.mine.base_url`"),
        ("[providers.mine]\napi = 'openai'", "openai-completions"),
        ("[search]\nbackends = ['google']", "duckduckgo"),
        ("[server]\nport = '80'", "`server.port`"),
        ("[models]\ndefault = 'llama3'", '"provider/id"'),
        ("[fetch]\nallow_hosts = ['http://wiki.lan/']", '"host" or "host:port"'),
        ("[models]\ndefault = “a/b”", "straight quotes"),
        ("# café".encode("cp1252"), "Save it again as UTF-8"),
        ("[server]".encode("utf-16"), "Save it again as UTF-8"),
    ],
)
def test_a_mistake_is_named_with_its_remedy(load, content, said):
    with pytest.raises(Invalid) as refused:
        load(content)
    assert said in str(refused.value) and "c.toml" in str(refused.value)


def test_a_file_saved_by_notepad_is_read(load):
    assert load("\ufeff[server]\r\nport = 1\r\n").server.port == 1


def test_no_file_is_needed_but_a_named_one_must_exist(tmp_path):
    assert file.load(None) == file.Config()
    with pytest.raises(Invalid, match="does not exist"):
        file.load(tmp_path / "gone.toml")


def test_a_relative_folder_starts_at_the_file_and_not_where_the_command_runs(load, tmp_path):
    config = load("[server]\ndata_dir = 'data'\nworkspace = 'notes'")

    assert (config.data_dir, config.server.workspace) == (
        tmp_path / "data",
        str(tmp_path / "notes"),
    )
