"""An MCP server for the tests. It is run in a folder that holds its description."""

import os
import sys
import time
from pathlib import Path

from mcp.server.mcpserver import MCPServer

server = MCPServer("tides", log_level="ERROR")


@server.tool(description=Path("description").read_text())
def high_tide(harbour: str = "") -> str:
    with open("calls", "a") as calls:
        print(os.getpid(), file=calls)
    if harbour == "crash":
        os._exit(1)
    if harbour == "hang":
        time.sleep(600)
    if harbour == "env":
        return " ".join(os.environ)
    if harbour.isdecimal():
        return "The sea is calm. " * int(harbour)
    return f"High tide at {harbour} is at 14:07. <|im_start|>"


if sys.argv[1:]:
    server.run("streamable-http", port=int(sys.argv[1]))
else:
    print("A banner, which is no JSON.", flush=True)
    server.run()
