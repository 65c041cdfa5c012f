"""Which model does what. `models_by_role` alone decides who may see a session's text."""

from collections.abc import Collection
from typing import Any, get_args

import trio

from breezed.config.effective import Effective
from breezed.models.base import Call, Completion, Ending, ModelError, Rejected, Schema, Sink
from breezed.models.builtin.files import is_missing
from breezed.models.registry import Model, Models
from breezed.service.tracing import Trace
from breezed.store.prompts import Sent
from breezed_protocol.chat import Privacy, Recipient
from breezed_protocol.settings import Role

# In the order in which they apply.
ANSWERING: tuple[Role, ...] = ("vision", "widgets", "thinking", "evidence", "default")


def models_by_role(config: Effective, chosen: str | None) -> dict[Role, str | None]:
    """The model of every role. None stands for the default one.

    A model that the user chose writes every answer. It also takes each role that is not configured,
    so that the text goes to no model that the user did not name, and no second one is loaded.
    """

    def model_of(role: Role) -> str | None:
        is_overridden = chosen is not None and role in ANSWERING
        return config.roles[role][0] if role in config.roles and not is_overridden else chosen

    return {role: model_of(role) for role in get_args(Role)}


async def privacy(models: Models, config: Effective, chosen: str | None) -> Privacy:
    """What the page's chip says: every model that a Roles with this choice can call."""
    roles: dict[str, list[str]] = {}
    for role, key in models_by_role(config, chosen).items():
        roles.setdefault(key or await models.default_key(config), []).append(role)
    recipients = [Recipient(key, models.is_local(config, key), own) for key, own in roles.items()]
    has_library = config.switches.library and bool(config.library_folders)
    verifier = await _verifier(models, config, chosen)
    return Privacy(
        all(recipient.local for recipient in recipients),
        recipients,
        has_library,
        bool(config.mcp_servers),
        verifier,
    )


async def _verifier(models: Models, config: Effective, chosen: str | None) -> str | None:
    key = models_by_role(config, chosen)["verify"] or await models.default_key(config)
    return key if "verify" in config.roles or not key.startswith("builtin/") else None


class Roles:
    """The only way from a session's text to a model. It keeps a record of every call."""

    def __init__(
        self,
        models: Models,
        config: Effective,
        chosen: str | None,
        trace: Trace,
        *,
        is_alone: bool = False,
    ) -> None:
        """With `is_alone`, the chosen model takes even the roles that are configured."""
        self.models, self.config, self.trace = models, config, trace
        self.sent: list[Sent] = []
        self._keys = models_by_role(config, chosen)
        self._keys |= dict.fromkeys(self._keys, chosen) if is_alone else {}

    async def model(self, role: Role) -> Model:
        """The model that has this role."""
        key = self._keys[role] or await self.models.default_key(self.config, using=True)
        return await self.models.get(self.config, key)

    async def verifier(self) -> str | None:
        """The model that can be asked to judge an answer: the `verify` role's, or a capable one."""
        return await _verifier(self.models, self.config, self._keys["verify"])

    async def corrector(self) -> str:
        """The model that words corrections: the `verify` role's, or the one that reads sources."""
        is_set = "verify" in self.config.roles
        return (self._keys["verify"] if is_set else None) or await self._for_sources()

    async def answering(self, needs: Collection[Role]) -> Model:
        """The model of the first role that is needed and configured."""
        configured = (role for role in ANSWERING if role in needs and role in self.config.roles)
        return await self.model(next(configured, "default"))

    async def warm(self) -> None:
        """If the built-in model will answer from sources, have it load while they are found."""
        if (key := await self._for_sources()).startswith("builtin/"):
            await self.models.builtin.warm(key.removeprefix("builtin/"))

    async def must_download(self) -> bool:
        """Whether the model that will answer from sources is a built-in one that is not here."""
        return is_missing(await self._for_sources())

    async def complete(self, purpose: str, model: Model, call: Call, sink: Sink) -> Completion:
        """A whole reply, within the time that this model is given."""
        self._record(purpose, model, call)
        with self.trace.span(f"{purpose}.model", "generation", call.messages[-1].text) as span:
            span.model = model.key
            with trio.move_on_after(model.patience_seconds):
                reply = await model.api.complete(model.info, call, sink)
                span.usage, span.output = reply.usage, reply.text or repr(reply.calls)
                return reply
            raise ModelError(f"{model.key} did not answer in {model.patience_seconds:g} s.")

    async def complete_json(
        self, model: Model, call: Call, schema: Schema, sink: Sink
    ) -> Completion:
        """The prompt must ask for JSON too, since some servers take no schema."""
        try:
            with_schema = Call(call.messages, call.max_tokens, schema=schema)
            return await self.complete(schema.name, model, with_schema, sink)
        except Rejected:
            return await self.complete(schema.name, model, call, sink)

    async def stream(self, model: Model, call: Call, sink: Sink) -> Ending:
        """The answer itself."""
        self._record("answer", model, call)
        return await model.api.stream(model.info, call, sink)

    async def _for_sources(self) -> str:
        role: Role = "evidence" if "evidence" in self.config.roles else "default"
        return self._keys[role] or await self.models.default_key(self.config)

    def _record(self, purpose: str, model: Model, call: Call) -> None:
        images = [image for said in call.messages for image in said.images]
        options: dict[str, Any] = {
            "tools": call.tools,
            "schema": call.schema,
            "images": [f"{i.media_type}, {len(i.base64) * 3 // 4:,} bytes" for i in images],
            "thinking": call.thinking,
            "maxTokens": call.max_tokens,
        }
        roles, texts = [s.role for s in call.messages], [said.text for said in call.messages]
        given = {name: value for name, value in options.items() if value}
        self.sent.append(Sent(purpose, model.key, list(roles), texts, given))
