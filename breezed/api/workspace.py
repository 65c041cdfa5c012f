"""The workspace's folders and files."""

import trio

from breezed.actors import naming
from breezed.api.route import Core, Routes
from breezed.errors import Invalid
from breezed.workspace import files
from breezed_protocol.workspace import (
    BrowseQuery,
    CwdQuery,
    FileContent,
    FileTree,
    FolderList,
    PathRequest,
    PreviewQuery,
    Root,
)

routes = Routes()


@routes("GET", "/api/workspace/tree")
async def tree(core: Core, asked: CwdQuery) -> FileTree:
    """The files of the workspace or of `cwd`, without dot files and ignored ones."""
    return await trio.to_thread.run_sync(
        files.tree, await naming.folder(core.shared, asked.cwd), naming.private_paths(core.shared)
    )


@routes("GET", "/api/workspace/file")
async def file(core: Core, asked: PreviewQuery) -> FileContent:
    """One text file of the workspace."""
    return await trio.to_thread.run_sync(
        files.preview,
        await naming.folder(core.shared, asked.cwd),
        naming.private_paths(core.shared),
        asked.path,
    )


@routes("GET", "/api/workspace/browse")
async def browse(core: Core, asked: BrowseQuery) -> FolderList:
    """The folders inside any folder, for choosing a workspace."""
    return await trio.to_thread.run_sync(files.browse, asked.path or "", core.config.workspace)


@routes("POST", "/api/workspace/root")
async def root(core: Core, asked: PathRequest) -> Root:
    """Make a folder the workspace, and the default cwd."""
    if not asked.path:
        raise Invalid("The path is empty. Name a folder.")
    folder = await naming.folder(core.shared, asked.path)
    await core.shared.config.set_workspace(folder)
    return Root(str(folder))
