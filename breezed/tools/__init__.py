"""What a turn can look things up with. A new tool is one module with a `TOOL`, and a row here."""

from breezed.tools import fetch_url, run_python, web_search
from breezed.tools.base import Tool

TOOLS: dict[str, Tool] = {
    tool.spec.name: tool for tool in (run_python.TOOL, web_search.TOOL, fetch_url.TOOL)
}
