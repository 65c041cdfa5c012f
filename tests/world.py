"""The far side of the network: one loopback server that stands for models, search engines and
sites.

It runs on a thread of its own, so that trio tests, subprocesses and a browser can all use it.
"""

import html
import inspect
import json
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from urllib.parse import parse_qs

import h11
import trio

HANG = object()  # In a body: say nothing more until the client leaves.
DROP = object()  # In a body: break the connection.


@dataclass
class Seen:
    method: str
    path: str
    query: dict
    headers: dict
    body: bytes
    left: bool = False  # The client closed the connection before the reply was finished.

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def form(self):
        return {name: values[0] for name, values in parse_qs(self.body.decode()).items()}

    @property
    def prompt(self):
        return "\n".join(str(message["content"]) for message in self.json["messages"])


@dataclass
class Answer:
    """`body` is bytes, text, or a list of: bytes, a threading.Event to wait for, seconds to pause,
    HANG, DROP.
    """

    body: object = b""
    status: int = 200
    kind: str = "application/json"
    headers: dict = field(default_factory=dict)


def data(value, status=200, headers=None):
    return Answer(json.dumps(value), status, headers=headers or {})


def refusal(status, message="no", headers=None):
    return data({"error": {"message": message}}, status, headers)


def event(value):
    return f"data: {json.dumps(value)}\n\n".encode()


def delta(finish=None, **fields):
    return event({"choices": [{"delta": fields, "finish_reason": finish}]})


def writes(*pieces, finish="stop"):
    """A model that writes these pieces. What is not text is passed on as in `Answer.body`."""

    def respond(seen):
        if not seen.json.get("stream"):
            return data(
                {
                    "choices": [
                        {"message": {"content": "".join(p for p in pieces if isinstance(p, str))}}
                    ]
                }
            )
        body = [delta(content=piece) if isinstance(piece, str) else piece for piece in pieces]
        return Answer([*body, *([delta(finish)] if finish else [])], kind="text/event-stream")

    return respond


def uses(tool, *argument_sets):
    made = [
        {"function": {"name": tool, "arguments": json.dumps(arguments)}}
        for arguments in argument_sets
    ]
    return data({"choices": [{"message": {"content": None, "tool_calls": made}}]})


def looks_up(*queries):
    return uses("web_search", *({"query": query} for query in queries))


def one_by_one(*responders):
    """The last one goes on answering."""
    remaining = list(responders)

    def respond(seen):
        chosen = remaining.pop(0) if remaining[1:] else remaining[0]
        return chosen(seen) if callable(chosen) else chosen

    return respond


def page(title, *paragraphs, date=None):
    dated = f'<meta property="article:published_time" content="{date}">' if date else ""
    text = "".join(f"<p>{html.escape(paragraph)}</p>" for paragraph in paragraphs)
    return Answer(
        f"<html>{dated}<title>{html.escape(title)}</title><nav>Menu</nav><main>{text}</main>",
        kind="text/html",
    )


class World:
    """`routes` maps a path, and `models` a model's name, to an Answer or to a function of the
    request.
    """

    def __init__(self):
        self.seen = []
        self.results = []
        self.models = {
            "chat": writes("Hello there."),
            "decide": writes("no"),
            "brief": writes("A title"),
        }
        self.routes = {
            "/v1/chat/completions": self._model,
            "/v1/models": lambda _: data({"data": [{"id": name} for name in self.models]}),
            "/ddg": self._results_page,
        }

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def site(self, title, *paragraphs, answer=None, snippet="A snippet.", date=None):
        """Put up a page that every search finds, and return its address."""
        path = f"/site/{len(self.routes)}"
        self.routes[path] = answer or page(title, *paragraphs, date=date)
        self.results.append((title, self.url + path, snippet))
        return self.url + path

    def at(self, prefix):
        return [seen for seen in self.seen if seen.path.startswith(prefix)]

    def calls_to(self, model):
        return [seen for seen in self.at("/v1/chat") if seen.json["model"] == model]

    def prompts(self, model):
        return [call.prompt for call in self.calls_to(model)]

    def _model(self, seen):
        chosen = self.models.get(seen.json["model"], refusal(404, "unknown model"))
        return chosen(seen) if callable(chosen) else chosen

    def _results_page(self, seen):
        row = (
            '<div class="web-result"><a class="result__a" href="{1}">{0}</a><p'
            ' class="result__snippet">{2}</p></div>'
        )
        rows = "".join(row.format(*map(html.escape, result)) for result in self.results)
        return Answer(f'<div id="links">{rows}</div>', kind="text/html")

    @contextmanager
    def running(self):
        ready = threading.Event()

        async def main():
            async with trio.open_nursery() as nursery:
                listeners = await trio.open_tcp_listeners(0, host="127.0.0.1")
                self.port, token = (
                    listeners[0].socket.getsockname()[1],
                    trio.lowlevel.current_trio_token(),
                )
                self._stop = lambda: token.run_sync_soon(nursery.cancel_scope.cancel)
                nursery.start_soon(trio.serve_listeners, self._connection, listeners)
                ready.set()

        thread = threading.Thread(target=trio.run, args=(main,), daemon=True)
        thread.start()
        ready.wait()
        try:
            yield self
        finally:
            self._stop()
            thread.join()

    async def _connection(self, stream):
        """One request to a connection."""
        parser, head, body = h11.Connection(h11.SERVER), None, b""
        with suppress(trio.BrokenResourceError, h11.ProtocolError):
            while not isinstance(got := parser.next_event(), h11.EndOfMessage):
                if got is h11.NEED_DATA:
                    parser.receive_data(await stream.receive_some())
                elif isinstance(got, h11.ConnectionClosed):
                    return
                elif isinstance(got, h11.Request):
                    head = got
                else:
                    body += got.data
            path, _, query = head.target.decode().partition("?")
            headers = {name.decode(): value.decode() for name, value in head.headers}
            seen = Seen(
                head.method.decode(),
                path,
                {k: v[0] for k, v in parse_qs(query).items()},
                headers,
                body,
            )
            self.seen.append(seen)
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._notice_leaving, stream, seen, nursery.cancel_scope)
                with suppress(trio.BrokenResourceError):
                    await self._respond(stream, parser, seen)
                nursery.cancel_scope.cancel()

    async def _notice_leaving(self, stream, seen, scope):
        with suppress(trio.BrokenResourceError):
            await stream.receive_some()
        seen.left = True
        scope.cancel()

    async def _respond(self, stream, parser, seen):
        answer = self.routes.get(seen.path, refusal(404))
        answer = answer(seen) if callable(answer) else answer
        answer = await answer if inspect.isawaitable(answer) else answer
        if answer is HANG:
            await trio.sleep_forever()
        headers = {"Content-Type": answer.kind, "Connection": "close"} | answer.headers
        await stream.send_all(
            parser.send(h11.Response(status_code=answer.status, headers=list(headers.items())))
        )
        for piece in answer.body if isinstance(answer.body, list) else [answer.body]:
            if piece is DROP:
                return
            if piece is HANG or isinstance(piece, float):
                await trio.sleep(float("inf") if piece is HANG else piece)
            elif isinstance(piece, threading.Event):
                while not piece.is_set():
                    await trio.sleep(0.005)
            elif piece:
                await stream.send_all(
                    parser.send(h11.Data(piece.encode() if isinstance(piece, str) else piece))
                )
        await stream.send_all(parser.send(h11.EndOfMessage()))
