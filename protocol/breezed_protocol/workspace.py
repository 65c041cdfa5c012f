"""Requests and replies about the workspace and its resources."""

from typing import Literal

from ._base import Wire


class CwdQuery(Wire):
    cwd: str | None = None


class Resource(Wire):
    name: str
    description: str | None = None
    path: str | None = None
    source: str | None = None
    argument_hint: str | None = None


class ResourceList(Wire):
    skills: list[Resource]
    prompts: list[Resource]
    extensions: list[Resource]
    themes: list[Resource]
    packages: list[Resource]
    agents_files: list[Resource]
    diagnostics: list[str]


class Command(Wire):
    name: str
    source: Literal["builtin", "extension", "prompt", "skill"]
    description: str | None = None
    argument_hint: str | None = None


class CommandList(Wire):
    commands: list[Command]
    diagnostics: list[str]


class FileNode(Wire):
    name: str
    path: str
    type: Literal["directory", "file"]
    children: "list[FileNode] | None" = None


class FileTree(Wire):
    root: str
    nodes: list[FileNode]
    diagnostics: list[str]


class PathRequest(Wire):
    path: str


class PreviewQuery(Wire):
    path: str
    cwd: str | None = None


class BrowseQuery(Wire):
    path: str | None = None


class FileContent(Wire):
    path: str
    name: str
    content: str
    media_type: Literal["text/markdown", "text/plain", "application/octet-stream"]
    size: int
    status: Literal["ok", "too-large", "unsupported"]


class Folder(Wire):
    name: str
    path: str


class FolderList(Wire):
    path: str
    parent: str | None
    entries: list[Folder]


class Root(Wire):
    root: str
