"""Requests and replies about models and their providers."""

from typing import Annotated, Literal

from msgspec import Meta

from ._base import Name, ThinkingLevel, Wire

Origin = Literal["environment", "saved", "file", "detected", "default"]


class Model(Wire):
    key: str
    provider: str
    id: str
    name: str
    reasoning: bool
    input: list[Literal["text", "image"]]
    available: bool
    local: bool
    context_window: int | None = None
    max_tokens: int | None = None
    thinking_levels: list[ThinkingLevel] | None = None
    provider_name: str | None = None


class ModelsQuery(Wire):
    scope: Literal["enabled", "all"] = "enabled"


class RoleModel(Wire):
    role: str
    key: str
    local: bool
    origin: Origin


class ModelList(Wire):
    models: list[Model]
    diagnostics: list[str]
    roles: list[RoleModel]
    selected_model_key: str | None = None
    default_provider: str | None = None
    default_model: str | None = None
    default_thinking_level: ThinkingLevel | None = None


class ProviderRef(Wire):
    provider_id: Name


class Tested(Wire):
    """What a provider that works has answered."""

    message: str
    is_partial: bool = False  # Only its list of models was asked for.


class Discovered(Wire):
    provider_id: str
    models: list[Model]


class Provider(Wire):
    id: str
    name: str
    is_configured: bool
    env_var_name: str
    kind: Literal["model", "search"]
    auth_type: Literal["apiKey", "oauth"] | None = None
    supports_o_auth: bool = False
    display_name: str | None = None
    api: Literal["openai-completions", "anthropic-messages"] | None = None
    model_ids: list[str] | None = None
    base_url: str | None = None
    url_origin: Origin | None = None
    key_origin: Origin | None = None


class ProviderList(Wire):
    providers: list[Provider]
    success: bool | None = None


class SaveProvider(ProviderRef):
    api_key: Annotated[str, Meta(max_length=8192)] = ""
    base_url: Annotated[str, Meta(max_length=2000)] | None = None
    model_id: str | None = None
    models: list[Name] | None = None
    display_name: Annotated[str, Meta(max_length=500)] | None = None
    api: str | None = None
    create_occ_instance: bool = False


class LoginRequest(ProviderRef):
    login_id: str | None = None
    prompt_answer: Annotated[str, Meta(max_length=8192)] | None = None
    cancel: bool = False


class LoginPrompt(Wire):
    message: str
    placeholder: str | None = None


class Login(Wire):
    status: Literal["waiting", "success", "error"]
    login_id: str | None = None
    auth_url: str | None = None
    instructions: str | None = None
    prompt: LoginPrompt | None = None
    error: str | None = None
    providers: list[Provider] | None = None
