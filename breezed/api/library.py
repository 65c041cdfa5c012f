"""The library, the memory, and a project's instructions."""

import os
from functools import partial
from pathlib import Path

import trio
from quart import Response

from breezed.actors import naming
from breezed.api.files import inert
from breezed.api.route import Core, Nothing, Routes
from breezed.errors import Invalid, NotFound
from breezed.evidence.rerank import ByModel
from breezed.library.host import OUT_OF_DATE
from breezed.limits import MEMORY_CHARS, OFFICE_BYTES
from breezed.turn.sources.selecting import passages_by_rank
from breezed.workspace import notes, resources
from breezed_protocol import library as wire
from breezed_protocol.workspace import CwdQuery, PathRequest

routes = Routes()


@routes("GET", "/api/library")
async def status(core: Core, asked: Nothing) -> wire.LibraryStatus:
    """The folders, how many files are read and waiting, and those that failed."""
    return await core.shared.services.library.status()


@routes("POST", "/api/library")
async def add(core: Core, asked: PathRequest) -> wire.LibraryStatus:
    """Add a folder, and start to read it."""
    if not asked.path.strip():
        raise Invalid("The path is empty. Name a folder.")
    await core.shared.config.add_library_folder(str(await naming.folder(core.shared, asked.path)))
    return await status(core, Nothing())


@routes("DELETE", "/api/library")
async def remove(core: Core, asked: PathRequest) -> wire.LibraryStatus:
    """Take a folder out of the index. Its files are not touched."""
    await core.shared.config.remove_library_folder(asked.path)
    return await status(core, Nothing())


@routes("POST", "/api/library/search")
async def search(core: Core, asked: wire.LibraryQuery) -> wire.LibraryPassages:
    """The passages that best answer a question, best first."""
    if not asked.query.strip():
        raise Invalid("`query` is blank. Write something.")
    services, notices = core.shared.services, list[str]()
    cwd = str(await naming.folder(core.shared, asked.cwd)) if asked.cwd else None
    scorer = partial(services.small.scorer, config=core.config.config.evidence, tell=notices.append)
    library, embedder = services.library, scorer("embedder")
    hits = await library.search(asked.query, library.scope_of(cwd), embedder)
    ranker, found = ByModel(scorer("ranker"), embedder), [hit.candidate for hit in hits]
    best = await passages_by_rank(ranker, asked.query, found, asked.max_chars)
    given = {source.path for source, _, _ in best}
    for document in (own.document for own in found if own.document.path in given):
        notices += [f"{document.title}: {own}." for own in document.remarks if own in OUT_OF_DATE]
    notices += await library.shortfalls()
    passages = [wire.LibraryPassage(source.path or "", place, text) for source, place, text in best]
    return wire.LibraryPassages(passages, notices)


@routes("GET", "/api/library/file", media_type="*/*")
async def original(core: Core, asked: PathRequest) -> Response:
    """A file of the library, served so that it can run nothing."""

    def read() -> bytes:
        if os.path.realpath(asked.path) != asked.path:  # A link may have taken its place since.
            raise FileNotFoundError
        with open(asked.path, "rb") as file:
            return file.read(OFFICE_BYTES)

    try:
        if await core.shared.services.library.has(asked.path):
            return inert(os.path.basename(asked.path), await trio.to_thread.run_sync(read))
    except OSError:
        raise NotFound(
            f"{asked.path[:500]} cannot be opened. It may have been renamed, moved or deleted, or"
            " its disk is not plugged in."
        ) from None
    raise NotFound(
        f"{asked.path[:500]} is not in the library. It may have been renamed, moved or deleted."
    )


async def _note(path: Path, new: wire.SaveNote | None = None, most_chars: int = 0) -> wire.Note:
    if new is not None:
        await trio.to_thread.run_sync(notes.save, path, new.text, new.replaces, most_chars)
    return wire.Note(await trio.to_thread.run_sync(notes.read, path), str(path))


@routes("GET", "/api/memory")
async def memory(core: Core, asked: Nothing) -> wire.Note:
    """What is remembered."""
    return await _note(notes.memory_path(core.config.config.data_dir))


@routes("POST", "/api/memory")
async def save_memory(core: Core, asked: wire.SaveNote) -> wire.Note:
    """Replace what is remembered."""
    return await _note(notes.memory_path(core.config.config.data_dir), asked, MEMORY_CHARS)


@routes("GET", "/api/project")
async def project(core: Core, asked: CwdQuery) -> wire.Note:
    """A folder's instructions: its AGENTS.md."""
    return await _note(await naming.folder(core.shared, asked.cwd) / "AGENTS.md")


@routes("POST", "/api/project")
async def save_project(core: Core, asked: wire.SaveNote) -> wire.Note:
    """Replace a folder's AGENTS.md."""
    path = await naming.folder(core.shared, asked.cwd) / "AGENTS.md"
    return await _note(path, asked, resources.FILE_BYTES // 4)
