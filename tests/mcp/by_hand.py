"""An MCP server with no SDK, so that it can do what real ones do wrong.

Like the Python SDK up to 1.9.2, it crashes at a method that it does not know. What it is sent, and
how it ends, is noted in the file `heard`.
"""

import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from queue import Queue

OBJECT = {"type": "object", "properties": {"which": {"type": "string"}}}
INVOICES = {"invoices": [{"id": "A-17", "total": 940}]}
TOOLS = [
    {"name": "find", "description": "Finds invoices.", "inputSchema": OBJECT},
    {"name": "pay", "inputSchema": OBJECT, "outputSchema": OBJECT | {"required": ["receipt"]}},
    {"name": "either", "inputSchema": {"type": "object", "anyOf": [OBJECT]}},
    {"name": "untyped", "inputSchema": {"properties": {}}},
]
LINK = {"type": "resource_link", "uri": "file:///invoices/A-17.pdf", "name": "A-17.pdf"}


def note(text):
    with Path("heard").open("a") as heard:
        print(text, file=heard)


def said(text, **more):
    return {"content": [{"type": "text", "text": text}], **more}


def called(name, which, send):
    if which == "hang":
        return None
    if which == "wrong":
        return said("`which` must be open or paid.", isError=True)
    if which == "log in":
        TOOLS.append({"name": "late", "inputSchema": OBJECT})
        send({"jsonrpc": "2.0", "method": "notifications/tools/list_changed"})
    if name == "pay":
        return said("Paid A-17. \ud83d", structuredContent={})
    result = said("Found 1 invoice.", structuredContent=INVOICES)
    return result | {"content": [*result["content"], LINK]}


def answer(message, send):
    method, given = message["method"], message.get("params") or {}
    note(f"{method} {given.get('arguments', {}).get('which', '')}".strip())
    if "id" not in message:
        return
    about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "books", "version": "1"}}
    result = {
        "initialize": lambda: about | {"protocolVersion": "2025-06-18"},
        "tools/list": lambda: {"tools": TOOLS},
        "tools/call": lambda: called(given["name"], given["arguments"].get("which"), send),
    }[method]()
    if result:
        send({"jsonrpc": "2.0", "id": message["id"], "result": result})


class Http(BaseHTTPRequestHandler):
    """Streamable HTTP at /mcp, with a session that /restart forgets, and the old SSE at /sse."""

    session, events = 0, Queue()

    def reply(self, status, body="", kind="application/json"):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Mcp-Session-Id", str(Http.session))
        self.end_headers()
        self.wfile.write(body.encode())

    def do_GET(self):
        if self.path != "/sse":
            Http.session += self.path == "/restart"
            return self.reply(405)
        self.reply(200, "event: endpoint\ndata: /messages\n\n", "text/event-stream")
        while event := Http.events.get():
            self.wfile.write(f"event: message\ndata: {json.dumps(event)}\n\n".encode())
        return None

    def do_POST(self):
        message, sent = json.loads(self.rfile.read(int(self.headers["Content-Length"]))), []
        if self.path == "/sse":
            return self.reply(405)
        if self.path == "/messages":
            self.reply(202)
            return answer(message, Http.events.put)
        if self.headers.get("Mcp-Session-Id", str(Http.session)) != str(Http.session):
            return self.reply(404)
        answer(message, sent.append)
        return self.reply(200, json.dumps(sent[-1])) if sent else self.reply(202)

    def log_message(self, *_):
        pass


def serving():
    Http.events = Queue()
    server = ThreadingHTTPServer(("127.0.0.1", 0), Http)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    return server


if __name__ == "__main__":
    TOOLS[:] = [{"name": name, "inputSchema": OBJECT} for name in sys.argv[1:]] or TOOLS
    for line in sys.stdin:
        answer(json.loads(line), lambda message: print(json.dumps(message), flush=True))
    note("a clean end")
