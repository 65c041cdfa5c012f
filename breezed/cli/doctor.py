"""`breezed doctor`: tries each part, and says how to mend it."""

import argparse
import contextlib
import shutil
import sqlite3
from collections.abc import Awaitable, Callable
from functools import partial

import structlog
import trio

from breezed.cli import client
from breezed.config import effective, file
from breezed.config.effective import Effective
from breezed.errors import BreezedError, Unavailable, UpstreamError
from breezed.kernel.client import Kernel, Readiness
from breezed.limits import MIB
from breezed.models.builtin import files
from breezed.models.registry import Models
from breezed.models.small import files as small
from breezed.recognition import files as recogniser
from breezed.service.logfile import printable
from breezed.store import schema
from breezed.web.backends.base import Endpoint, Query
from breezed.web.searcher import REMEDY, Searcher

CHECK_SECONDS = 30
LEAST_FREE_BYTES = 50 * MIB


def _say(state: str, part: str, detail: str) -> None:
    print(printable(f"{state:7}{part:20} {detail}"), flush=True)


def run(options: argparse.Namespace) -> int:
    structlog.configure(logger_factory=structlog.ReturnLoggerFactory())
    named = file.named_path(options.config)
    try:
        config = effective.load(named)
    except BreezedError as error:
        _say("BROKEN", "config", str(error))
        return 1
    path = file.path_in_force(named)
    _say("ok", "config", str(path) if path.exists() else f"the defaults ({path} does not exist)")
    daemon = client.running(config.config)
    _say(
        "ok",
        "daemon",
        f"running at http://127.0.0.1:{daemon.port}"
        if daemon
        else "not running; `breezed serve` starts it",
    )
    return int(not trio.run(_check_all, config))


async def _passes(part: str, check: Callable[[], Awaitable[str]], failure: str = "BROKEN") -> bool:
    try:
        with trio.fail_after(CHECK_SECONDS):
            _say("ok", part, await check())
    except (BreezedError, trio.TooSlowError) as error:
        _say(failure, part, str(error) or f"No answer in {CHECK_SECONDS} s.")
        return False
    return True


async def _check_all(config: Effective) -> bool:
    passed = [await _passes("storage", partial(trio.to_thread.run_sync, _storage, config))]
    async with (
        contextlib.aclosing(Models(config.config.data_dir)) as models,
        contextlib.aclosing(Searcher()) as searcher,
    ):
        keys = {"default": await models.default_key(config)} | {
            str(role): key for role, (key, _) in config.roles.items()
        }
        passed += [
            await _passes(f"model: {role}", partial(_model, config, models, key))
            for role, key in keys.items()
        ]
        passed += [
            await _passes(job.replace("_", " "), partial(trio.to_thread.run_sync, _small, job, own))
            for job, own in small.chosen(config.config.evidence).items()
        ]
        if config.config.evidence.recogniser != "off":
            passed.append(
                await _passes("recogniser", partial(trio.to_thread.run_sync, _recogniser))
            )
        backends = searcher.endpoints(config)
        works = [
            await _passes(f"search: {name}", partial(_search, config, searcher, name, at), "warn")
            for name, at in backends.items()
        ]
    if not any(works):
        _say(
            "BROKEN",
            "search",
            f"No backend works. Check the network and `search.backends`. {REMEDY}",
        )
    return all([*passed, any(works), await _passes("kernel", partial(_kernel, config))])


def _storage(config: Effective) -> str:
    data_dir = config.config.data_dir
    with contextlib.closing(schema.connect(data_dir)) as db:
        try:
            if (verdict := db.execute("PRAGMA quick_check").fetchone()[0]) != "ok":
                raise Unavailable(
                    f"The database in {data_dir} is damaged ({verdict}). Restore a copy, or"
                    " move it away."
                )
        except sqlite3.Error as error:
            raise schema.explain(error, schema.database_path(data_dir)) from None
    if (free := shutil.disk_usage(data_dir).free) < LEAST_FREE_BYTES:
        raise Unavailable(f"Only {free // MIB} MiB are free at {data_dir}. Make room.")
    return f"{data_dir}, {free / 10**9:.0f} GB free"


def _small(job: small.Job, model: small.Small) -> str:
    if model.was_damaged or (model.is_ready and not small.is_whole(model.folder)):
        raise Unavailable(
            f"The files of {model.name} are damaged. With a network, `breezed models pull {job}`"
            " fetches them again."
        )
    return f"{model.name}, {'on this machine' if model.is_ready else 'not downloaded yet'}"


def _recogniser() -> str:
    if not recogniser.is_ready():
        return "not downloaded yet"
    for name in recogniser.DIGESTS:
        recogniser.checked(name)
    return "on this machine"


async def _model(config: Effective, models: Models, key: str) -> str:
    name, _, wanted = key.partition("/")
    if name == "builtin":
        present = await trio.Path(files.model_folder(wanted) / "config.json").exists()
        if not present and files.is_folder(wanted):
            raise Unavailable(f"{wanted} holds no config.json. Name a folder with a model in it.")
        if not await trio.to_thread.run_sync(_is_whole, wanted):
            raise Unavailable(
                f"The files of {key} are cut short. `breezed models remove {key}` has them fetched"
                " again."
            )
        return f"{key}, " + (
            "on this machine"
            if files.is_here(wanted)
            else f"to be downloaded on first use {files.OFFERED.get(wanted, '')}"
        )
    provider = models.provider(config, name)
    offered = [info.id for info in await models.api(provider).models()]
    if not {wanted, f"{wanted}:latest"} & set(offered) and name not in (
        "llamacpp",
        "anthropic",
    ):  # These take aliases.
        raise UpstreamError(
            f"{provider.base_url} has no model `{wanted}`. It has:"
            f" {', '.join(offered[:20]) or 'none'}."
        )
    model = await models.get(config, key)
    return (
        f"{key} at {provider.base_url}, {'local' if model.local else 'not on this machine'},"
        f" window {model.window:,}"
    )


def _is_whole(model: str) -> bool:
    """Whether a built-in model that was compressed still has all that its graph refers to."""
    folder = files.cache_folder(model) / "int8"
    if not (folder / files.COMPLETE).exists():
        return True
    import numpy as np
    import onnx

    try:
        np.load(folder / files.VECTORS, mmap_mode="r")
        graph = onnx.load(folder / files.GRAPH, load_external_data=False).graph
        places = (
            {own.key: own.value for own in tensor.external_data} for tensor in graph.initializer
        )
        needed = max(int(own["offset"]) + int(own["length"]) for own in places if own)
        return (folder / files.WEIGHTS).stat().st_size >= needed
    except Exception:  # numpy and protobuf have no common base class for a bad file.
        return False


async def _search(config: Effective, searcher: Searcher, name: str, endpoint: Endpoint) -> str:
    try:
        return (
            f"{len(await searcher.ask(config, name, endpoint, Query('lighthouse')))} results for"
            " a test query"
        )
    except UpstreamError as error:
        raise UpstreamError(f"{endpoint.url}: {error}. The next backend is used instead.") from None


async def _kernel(config: Effective) -> str:
    if not await trio.Path(config.workspace).is_dir():
        raise Unavailable(
            f"The workspace {config.workspace} does not exist. Create it, or change"
            " `server.workspace`."
        )
    kernel = Kernel([str(config.workspace)], frozenset(), Readiness())
    try:
        output = await kernel.run("import platform; print(platform.python_version())")
        return f"Python {output.stdout or ''}".strip()
    finally:
        await kernel.stop()
