"""The configuration file."""

import difflib
import os
import re
import tomllib
from pathlib import Path
from typing import Annotated, Literal, get_args

import msgspec
from msgspec import Meta
from msgspec.structs import replace

from breezed.config.scope import sites_in
from breezed.errors import Invalid, Unavailable
from breezed_protocol.settings import AnyBackend

Api = Literal["openai-completions", "ollama", "anthropic-messages"]
Url = Annotated[str, Meta(pattern=r"^https?://[^\s/?#@]+(/[^\s?#]*)?$")]
Origin = Annotated[str, Meta(pattern=r"^https?://[\w.:\[\]-]+/?$")]
Seconds = Annotated[float, Meta(gt=0, le=3600)]
ModelKey = Annotated[str, Meta(pattern=r"^[^/]+/.+$")]
Host = Annotated[str, Meta(pattern=r"^[^\s/*]+$")]
Folder = Annotated[str, Meta(pattern=r"^[^\x00]+$")]
Contact = Annotated[str, Meta(pattern=r"^[ -~]{0,200}$(?!\n)")]
ServerUrl = Annotated[str, Meta(pattern=r"^https?://\S+$")]
SmallModel = Annotated[str, Meta(pattern=r"^(auto|off|wording|[\w-][\w.-]*/[\w.-]+|[/~][^\x00]*)$")]
_IN_WORDS = {
    SmallModel: '"auto", "off", "wording", a hub name such as "org/name", or a path from / or ~',
    Folder: "a path",
    Contact: "an email address or a URL, in ASCII",
    Url: "a URL that starts with http:// or https://",
    ServerUrl: "an address with its http:// or https://, such as http://127.0.0.1:9000/mcp",
    Origin: 'an address with no path, such as "https://desk.example"',
    ModelKey: 'a model as "provider/id"',
    Host: '"host" or "host:port"',
}
_CHOICES = {"api": Api, "backends": AnyBackend, "searchBackends": AnyBackend}


class _Table(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True, frozen=True):
    pass


class Server(_Table, frozen=True):
    """The `[server]` table."""

    port: Annotated[int, Meta(ge=0, le=65535)] = 7337
    data_dir: Folder = "~/.local/share/breezed"
    workspace: Folder = "~"
    allowed_origins: tuple[Url, ...] = ()
    same_user_only: bool = True
    sources_in_text: bool = False


class ProviderEntry(_Table, frozen=True):
    api: Api | None = None
    base_url: Url | None = None
    api_key: str | None = None
    api_key_env: str | None = None
    context_window: Annotated[int, Meta(ge=512)] | None = None
    display_name: str | None = None
    models: tuple[str, ...] = ()


class Models(_Table, frozen=True):
    """The `[models]` table: a model for each role."""

    detect: bool = True
    default: ModelKey | None = None
    acquire: ModelKey | None = None
    evidence: ModelKey | None = None
    thinking: ModelKey | None = None
    widgets: ModelKey | None = None
    vision: ModelKey | None = None
    summary: ModelKey | None = None
    verify: ModelKey | None = None


class Search(_Table, frozen=True):
    backends: tuple[AnyBackend, ...] = get_args(AnyBackend)
    only_sites: tuple[str, ...] = ()
    never_sites: tuple[str, ...] = ()
    max_results: Annotated[int, Meta(ge=1, le=20)] = 8
    read_pages: Annotated[int, Meta(ge=0, le=20)] = 8
    timeout_s: Seconds = 8
    duckduckgo_interval_s: Annotated[float, Meta(ge=0, le=60)] = 1
    contact: Contact = ""
    tavily_url: Url = "https://api.tavily.com"
    brave_url: Url = "https://api.search.brave.com/res/v1/web/search"
    searxng_url: Url | None = None
    duckduckgo_url: Url = "https://html.duckduckgo.com/html/"
    wikipedia_url: Url = "https://en.wikipedia.org/w/api.php"


class Fetch(_Table, frozen=True):
    """The `[fetch]` table."""

    allow_hosts: tuple[Host, ...] = ()
    timeout_s: Seconds = 10


class Evidence(_Table, frozen=True):
    """The `[evidence]` table."""

    max_chars: Annotated[int, Meta(ge=200, le=1_000_000)] | None = None
    ranker: SmallModel = "auto"
    checker: SmallModel = "auto"
    reader: SmallModel = "auto"
    multilingual_ranker: SmallModel = "auto"
    multilingual_checker: SmallModel = "auto"
    embedder: SmallModel = "auto"
    verify: Literal["unsure", "all"] = "unsure"
    recogniser: Literal["auto", "off"] = "auto"


class Library(_Table, frozen=True):
    folders: tuple[Folder, ...] = ()


class McpServer(_Table, frozen=True):
    """An `[mcp.NAME]` table."""

    command: Folder | None = None
    args: tuple[str, ...] = ()
    env: tuple[str, ...] = ()  # The names of the variables that it may have.
    url: ServerUrl | None = None
    headers: dict[str, str] = {}
    allow: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if bool(self.command) == bool(self.url):
            raise ValueError("an MCP server needs either a `command` or a `url`")


class Remote(_Table, frozen=True):
    port: Annotated[int, Meta(ge=1, le=65535)] | None = None
    url: Origin | None = None

    def __post_init__(self) -> None:
        if bool(self.port) != bool(self.url):
            raise ValueError("other devices need both a `port` and a `url`")


class Tracing(_Table, frozen=True):
    include_text: bool = False


class Logging(_Table, frozen=True):
    include_text: bool = False


class Config(_Table, frozen=True):
    """The whole file, with a default for every key."""

    server: Server = Server()
    providers: dict[str, ProviderEntry] = {}
    models: Models = Models()
    search: Search = Search()
    fetch: Fetch = Fetch()
    evidence: Evidence = Evidence()
    library: Library = Library()
    mcp: dict[str, McpServer] = {}
    remote: Remote = Remote()
    tracing: Tracing = Tracing()
    logging: Logging = Logging()

    @property
    def data_dir(self) -> Path:
        return Path(os.path.expanduser(self.server.data_dir)).absolute()


_NAMED_TABLES: dict[str, type[_Table]] = {"providers": ProviderEntry, "mcp": McpServer}


def make_data_dir(data_dir: Path) -> None:
    """Make sure that the folder exists, and that only its owner can enter it."""
    try:
        data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        data_dir.chmod(0o700)
    except OSError as error:
        raise Unavailable(
            f"Cannot use {data_dir}: {error.strerror}. Set `server.data_dir` to a folder of yours."
        ) from None


def xdg_folder(variable: str, fallback: str) -> Path:
    """The folder that the variable names, else this one under the home folder."""
    return Path(os.environ.get(variable) or Path.home() / fallback)


def config_folder() -> Path:
    """Where the config file, prompts and skills are."""
    return xdg_folder("XDG_CONFIG_HOME", ".config") / "breezed"


def cache_root() -> Path:
    """Where models and packages are kept, all of which can be fetched again."""
    return xdg_folder("XDG_CACHE_HOME", ".cache") / "breezed"


def named_path(flag: str | None) -> Path | None:
    """The file that the user named, if any."""
    named = flag or os.environ.get("BREEZED_CONFIG")
    return Path(os.path.expanduser(named)).absolute() if named else None


def path_in_force(named: Path | None) -> Path:
    """The config file that is read, whether or not it exists."""
    return named or config_folder() / "config.toml"


def load(named: Path | None) -> Config:
    """With no file named and none at the usual place, the defaults."""
    path = path_in_force(named)
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        _check_keys(table, Config, "")
        config = msgspec.convert(table, Config)
    except FileNotFoundError:
        if named:
            raise Invalid(
                f"The config file {path} does not exist. Create it, or name another."
            ) from None
        return Config()
    except OSError as error:
        raise Invalid(f"Cannot read the config file {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise Invalid(
            f"The config file {path} is not UTF-8 text. Save it again as UTF-8."
        ) from None
    except tomllib.TOMLDecodeError as error:
        remedy = 'It needs "straight quotes" around text, and plain spaces: retype what was pasted.'
        if str(error).startswith("Cannot"):  # "... declare twice", "... overwrite a value".
            remedy = "A [table] and a key may each appear only once: merge the two."
        raise Invalid(f"{path} is not valid TOML: {error}. {remedy}") from None
    except msgspec.ValidationError as error:
        raise Invalid(f"{path}: {explain(error)}. config.example.toml shows every key.") from None
    # A relative folder must be the same one for the service and for a command that runs anywhere.
    folders = {"data_dir": config.server.data_dir, "workspace": config.server.workspace}
    anchored = {
        key: str(path.parent / folder)
        for key, folder in folders.items()
        if not folder.startswith("~")
    }
    shelves = (path.parent / os.path.expanduser(folder) for folder in config.library.folders)
    library = Library(tuple(map(os.path.realpath, shelves)))
    search = config.search
    for key in ("only_sites", "never_sites"):
        try:
            search = replace(search, **{key: sites_in(getattr(search, key))})
        except Invalid as error:
            raise Invalid(f"{path}, `search.{key}`: {error}") from None
    server = replace(config.server, **anchored)
    return replace(config, server=server, search=search, library=library)


def explain(error: msgspec.DecodeError) -> str:
    """msgspec's message, with its patterns put into words."""
    text = str(error).replace("`$.", "`")
    for shape, words in _IN_WORDS.items():
        text = text.replace(f"`str` matching regex {get_args(shape)[1].pattern!r}", words)
    if (field := re.match(r"Invalid enum.*[`.](\w+)(?:\[\d+])?`$", text)) and field[1] in _CHOICES:
        return f"{text}; choose from {', '.join(get_args(_CHOICES[field[1]]))}"
    return text


def _check_keys(table: object, shape: type[msgspec.Struct], prefix: str) -> None:
    """msgspec refuses unknown keys too, but cannot name the provider or guess what was meant."""
    fields = {field.name: field.type for field in msgspec.structs.fields(shape)}
    for key, value in table.items() if isinstance(table, dict) else ():
        if key not in fields:
            raise msgspec.ValidationError(f"unknown key `{prefix}{key}`{_hint(key, list(fields))}")
        if key in _NAMED_TABLES and isinstance(value, dict):
            for name, entry in value.items():
                _check_keys(entry, _NAMED_TABLES[key], f"{key}.{name}.")
                try:
                    msgspec.convert(entry, _NAMED_TABLES[key])
                except msgspec.ValidationError as error:
                    named = str(error).replace("`$.", f"`{key}.{name}.")
                    raise msgspec.ValidationError(
                        named if "`$." in str(error) else f"{named} in `{key}`"
                    ) from None
        elif shape is Config:
            _check_keys(value, fields[key], f"{key}.")


def _hint(key: str, known: list[str]) -> str:
    tables = {field.name: field.type for field in msgspec.structs.fields(Config)} | {
        f"{key}.NAME": shape for key, shape in _NAMED_TABLES.items()
    }
    homes = [
        f"`[{name}]`"
        for name, shape in tables.items()
        if key in getattr(shape, "__struct_fields__", ())
    ]
    if homes:
        return f" (it belongs under {' or '.join(homes)})"
    return "".join(
        f" (did you mean `{near}`?)" for near in difflib.get_close_matches(key.lower(), known, 1)
    )
