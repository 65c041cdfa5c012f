"""`breezed models`: the downloads."""

import argparse
import shutil
import sys
from pathlib import Path

from breezed.config import file
from breezed.errors import NotFound, Unavailable
from breezed.models.builtin import files as builtin
from breezed.models.builtin.prepare import prepare as prepare_builtin
from breezed.models.small import files as small
from breezed.models.small.prepare import prepare
from breezed.recognition import files as recogniser
from breezed.service.logfile import printable

RECOGNISER = "recogniser"
CLEAR_LINE = "\r\x1b[K"


def run(options: argparse.Namespace) -> int:
    """It needs no daemon. One that runs uses a model from its next question on."""
    config = file.load(file.named_path(options.config)).evidence
    chosen = small.chosen(config)
    by_job = {str(job): chosen.get(job, row.default) for job, row in small.JOBS.items()}
    if options.action == "list":
        _list(by_job)
    elif options.action == "remove":
        _remove(options.name, by_job)
    else:
        names = [name for name in options.names if name != "all"]
        if "all" in options.names:
            names += [*chosen, RECOGNISER] if config.recogniser != "off" else chosen
        elif not names:
            names += [job for job in chosen if small.JOBS[job].at_once]
        for name in names:
            _pull(name, by_job)
        if not names:
            print("The config leaves ranking and checking to wording, so no model is needed.")
    return 0


def _language_model(name: str) -> str | None:
    is_one = name.startswith("builtin/") or name in builtin.OFFERED
    return name.removeprefix("builtin/") if is_one else None


def _small_model(name: str, by_job: dict[str, small.Small]) -> small.Small:
    """The model that a job's name, or its own, stands for."""
    known = [*by_job.values(), *(row.default for row in small.JOBS.values())]
    return by_job.get(name) or next((m for m in known if m.name == name), small.Small(name))


def _pull(name: str, by_job: dict[str, small.Small]) -> None:
    told = set[str]()

    def tell(text: str) -> None:
        if sys.stderr.isatty():
            print(CLEAR_LINE + printable(text), end="", file=sys.stderr, flush=True)
        elif (tenth := text[:-2] if text.endswith("%") else text) not in told:
            told.add(tenth)
            print(printable(text), file=sys.stderr)

    try:
        if model := _language_model(name):
            prepare_builtin(model, tell)
        elif name == RECOGNISER:
            model = "The recogniser"
            if not recogniser.is_ready():
                tell(f"Downloading {recogniser.NAME} ({recogniser.MEGABYTES} MB)")
            recogniser.fetch()
        elif name in by_job or "/" in name:
            encoder = _small_model(name, by_job)
            prepare(encoder, tell)
            model = encoder.name
        else:
            raise NotFound(f"There is no model `{name}`. `breezed models list` shows the names.")
    except OSError as error:
        cause = f"{error.strerror}. Check the disk" if error.strerror else error
        raise Unavailable(f"Cannot get {name} ready: {cause}.") from None
    finally:
        if sys.stderr.isatty():
            print(CLEAR_LINE, end="", file=sys.stderr)
    print(printable(f"{model} is ready."))


def _list(by_job: dict[str, small.Small]) -> None:
    damaged = {model.folder for model in by_job.values() if model.was_damaged}
    rows = [(job, model.name, model.folder, model.is_ready) for job, model in by_job.items()]
    rows.append((RECOGNISER, recogniser.NAME, recogniser.folder(), recogniser.is_ready()))
    kept = builtin.cache_folder("a/b").parent.glob("[!-~.]*--*")
    for name in dict.fromkeys(
        [*builtin.OFFERED, *(path.name.replace("--", "/", 1) for path in kept)]
    ):
        folder = builtin.cache_folder(name)
        steps = [folder, *folder.glob("*/")]  # The download, and the compressing if it began.
        is_ready = all((step / builtin.COMPLETE).exists() for step in steps)
        rows.append(("answers", f"builtin/{name}", folder, is_ready))
    for job, name, folder, is_ready in rows:
        megabytes = _size(folder) / 1e6
        state = "ready" if is_ready else "partly downloaded" if megabytes >= 1 else "not downloaded"
        state = "damaged" if folder in damaged else state
        size = f", {megabytes:,.0f} MB" if megabytes >= 1 else ""
        print(printable(f"{job:21}{name:60} {state}{size}"))


def _remove(name: str, by_job: dict[str, small.Small]) -> None:
    model = _language_model(name)
    folder = builtin.cache_folder(model) if model else _small_model(name, by_job).folder
    folder = recogniser.folder() if name == RECOGNISER else folder
    if not folder.exists():
        raise NotFound(f"{name} is not on this machine. `breezed models list` shows what is.")
    size = _size(folder)
    shutil.rmtree(folder)
    print(
        printable(f"Removed {name} ({size / 1e6:,.0f} MB). It is fetched again when it is needed.")
    )


def _size(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
