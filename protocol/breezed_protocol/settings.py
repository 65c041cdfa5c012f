"""Settings. Every field is always sent, so these structs keep their defaults on the wire."""

from typing import Annotated, Any, Literal

from msgspec import UNSET, Meta, Struct, UnsetType

from ._base import Depth, ThinkingLevel, Widgets, Wire

Tokens = Annotated[int, Meta(ge=1, le=100_000_000)]
Delivery = Literal["all", "one-at-a-time"]
Role = Literal[
    "default", "acquire", "evidence", "thinking", "widgets", "vision", "summary", "verify"
]
Backend = Literal["tavily", "brave", "searxng", "duckduckgo", "wikipedia"]
# Released clients decode `Backend` strictly, so a later one is only in fields that they lack.
AnyBackend = Literal["tavily", "brave", "searxng", "duckduckgo", "tavily-keyless", "wikipedia"]


class _Strict(Struct, rename="camel", forbid_unknown_fields=True, frozen=True):
    pass


class CompactionSettings(_Strict, frozen=True):
    enabled: bool = True
    reserve_tokens: Tokens = 16384
    keep_recent_tokens: Tokens = 20000


class RetrySettings(_Strict, frozen=True):
    enabled: bool = True
    max_retries: Annotated[int, Meta(ge=0, le=100)] = 3
    base_delay_ms: Annotated[int, Meta(ge=0, le=600_000)] = 2000


class Settings(_Strict, frozen=True):
    compaction: CompactionSettings = CompactionSettings()
    retry: RetrySettings = RetrySettings()
    steering_mode: Delivery = "one-at-a-time"
    follow_up_mode: Delivery = "one-at-a-time"
    transport: Literal["auto", "sse", "websocket"] = "auto"
    enable_skill_commands: bool = True
    skills: list[str] = []
    prompts: list[str] = []
    extensions: list[str] = []
    themes: list[str] = []
    packages: list[str | dict[str, Any]] = []
    default_provider: str | UnsetType = UNSET
    default_model: str | UnsetType = UNSET
    default_thinking_level: ThinkingLevel | UnsetType = UNSET
    enabled_models: list[str] | UnsetType = UNSET


class Switches(_Strict, frozen=True):
    web_search: bool = True
    widgets: Widgets = "auto"
    depth: Depth = "auto"
    library: bool = True


class SettingsPatch(Wire):
    """Objects merge into what is saved, and `null` clears a key."""

    settings: dict[str, Any] = {}
    switches: dict[str, Any] = {}
    roles: dict[Role, str | None] = {}
    search_backends: list[AnyBackend] | UnsetType | None = UNSET


class UpdateImpact(Wire):
    new_session_recommended: bool
    resource_reload_required: bool


class SettingsReply(Wire):
    effective: Settings
    project: dict[str, Any]
    project_path: str
    diagnostics: list[str]
    update_impact: UpdateImpact
    switches: Switches
    search_backends: list[Backend]
    all_search_backends: list[AnyBackend] = []
