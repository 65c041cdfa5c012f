"""Logging in to OpenRouter with PKCE: by a callback to the daemon, or by a pasted code."""

import base64
import hashlib
import secrets
from urllib.parse import parse_qs, urlencode

import msgspec
import trio

from breezed import net
from breezed.config.live import LiveConfig
from breezed.errors import BreezedError, Invalid
from breezed.models.server import Server
from breezed_protocol.providers import Login, LoginPrompt, LoginRequest, SaveProvider

PROVIDER = "openrouter"
CALLBACK_PATH = "/oauth/callback"
LOGIN_SECONDS = 960
MAX_LOGINS = 16
EXCHANGE_SECONDS = 20


class _Pending(msgspec.Struct):
    verifier: str
    expires: float
    state: Login


class _Key(msgspec.Struct):
    key: str


class Logins:
    """The logins that are under way."""

    def __init__(self, config: LiveConfig) -> None:
        self._config = config
        self._pending: dict[str, _Pending] = {}

    async def step(self, request: LoginRequest, origin: str) -> Login:
        """Start, poll, continue or cancel one."""
        if request.provider_id != PROVIDER:
            raise Invalid(f"Only {PROVIDER} has a login. Other providers take a key.")
        if request.login_id is None:
            if request.cancel:
                raise Invalid("`cancel` needs the `loginId`.")
            return self._start(origin)
        pending = self._pending.get(request.login_id)
        if pending is None or trio.current_time() > pending.expires:
            return Login(
                "error",
                request.login_id,
                error="This login is unknown or has expired. Start again.",
            )
        if request.cancel:
            pending.state = Login("error", request.login_id, error="Login cancelled")
        elif request.prompt_answer and pending.state.status == "waiting":
            answer = request.prompt_answer.strip()
            code = parse_qs(answer.partition("?")[2]).get("code", [answer])[0]
            outcome = await self._exchange(request.login_id, pending.verifier, code)
            # The callback and a pasted code may race, and a code works once.
            if outcome.status == "success" or pending.state.status == "waiting":
                pending.state = outcome
        return pending.state

    def _start(self, origin: str) -> Login:
        # OpenRouter has no `state` parameter, so the secret login id goes in the callback's path.
        login_id, verifier = secrets.token_urlsafe(24), secrets.token_urlsafe(48)
        challenge = (
            base64.urlsafe_b64encode(hashlib.sha256(verifier.encode()).digest())
            .rstrip(b"=")
            .decode()
        )
        query = {"callback_url": f"{origin}{CALLBACK_PATH}/{login_id}", "code_challenge": challenge}
        site = (
            self._config.current.providers[PROVIDER]
            .base_url.removesuffix("/v1")
            .removesuffix("/api")
        )
        state = Login(
            "waiting",
            login_id,
            auth_url=f"{site}/auth?{urlencode(query | {'code_challenge_method': 'S256'})}",
            instructions="Open the link and approve. The login then finishes by itself.",
            prompt=LoginPrompt(
                "If the browser is on another machine, paste the address that it ends on.",
                "Address or code",
            ),
        )
        if len(self._pending) >= MAX_LOGINS:
            del self._pending[next(iter(self._pending))]
        self._pending[login_id] = _Pending(verifier, trio.current_time() + LOGIN_SECONDS, state)
        return state

    async def _exchange(self, login_id: str, verifier: str, code: str) -> Login:
        provider = self._config.current.providers[PROVIDER]
        body = {"code": code, "code_verifier": verifier, "code_challenge_method": "S256"}
        try:
            with trio.fail_after(EXCHANGE_SECONDS):
                async with net.Router() as router:
                    reply = await Server(router, provider, {}).json(
                        f"{provider.base_url}/auth/keys", _Key, body
                    )
            await self._config.save_provider(SaveProvider(PROVIDER, reply.key))
        except (BreezedError, trio.TooSlowError) as error:
            return Login(
                "error", login_id, error=f"The login failed, so start again. {error}".strip()
            )
        return Login("success", login_id)
