"""Gets the small models in the background, and scores with those that are ready.

Nothing here makes a turn wait for a download, or fail: with no model, wording does its job.
"""

import contextlib
from collections.abc import Callable, Mapping, Sequence

import structlog
import trio

from breezed.children.child import Child, Died, Limits, hub_environment
from breezed.config.file import Evidence
from breezed.evidence.span import Span
from breezed.models.builtin.files import is_folder
from breezed.models.small import files
from breezed.models.small.files import JOBS, Job, Small
from breezed.models.small.prepare import Progress
from breezed.models.small.wire import (
    Load,
    Match,
    Near,
    Nearest,
    Read,
    Request,
    Score,
    Scores,
    Stored,
)

IDLE_SECONDS = 300  # Loading them again takes about a second, and overlaps with the search.
SILENCE_SECONDS = 60
LOOK_SECONDS = 0.2
REST_SECONDS = 3600  # After a download has failed.
DEATHS = 3  # In a row. Then the process is not started again until the rest is over.
log = structlog.get_logger()


class SmallModels:
    """The daemon's one process of encoders, and their downloads."""

    def __init__(self) -> None:
        self._child = Child("breezed.models.small.helper", Limits(IDLE_SECONDS, SILENCE_SECONDS))
        self._chores, self._waiting = trio.open_memory_channel[tuple[Small, bool]](8)
        self._preparing: set[Small] = set()
        self._resting: dict[Small, float] = {}
        self._untold: dict[Small, str] = {}  # Failures that no turn has told of yet.
        self._failures: dict[Small, str] = {}
        self._deaths = 0

    async def run(self) -> None:
        """Owns the processes."""
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._child.run)
            async for model, is_ready in self._waiting:
                nursery.start_soon(self._load if is_ready else self._prepare, model)

    def scorer(self, job: Job, config: Evidence, tell: Callable[[str], None]) -> "Scorer":
        """A job's model for one turn, which `tell` reaches."""
        return Scorer(self, config, job, tell)

    def make_ready(self, models: Mapping[Job, Small], tell: Callable[[str], None]) -> None:
        """Start to load or to download them, and return at once."""
        started: dict[Job, Small] = {}
        for job, model in models.items():
            if failure := self._untold.pop(model, None):
                tell(failure)
            is_ready = model.is_ready
            if not is_ready and model.was_damaged:
                tell(_damaged(model))
            if self._is_resting(model) or model in self._preparing:
                continue
            if is_ready and self._child.is_running and job != "multilingual_checker":
                continue
            if is_ready or _can_be_had(model):
                with contextlib.suppress(trio.WouldBlock):
                    self._chores.send_nowait((model, is_ready))
                    if not is_ready:
                        started[job] = model
        self._preparing.update(started.values())
        if started:
            tell(_fetching(started))

    async def call(
        self, model: Small, request: Request, tell: Callable[[str], None]
    ) -> Scores | None:
        """The model's reply, or None while it cannot be used."""
        if self._is_resting(model) or not model.is_ready:
            return None
        try:
            scores = await self._child.call(request, Scores, worth_keeping=True)
        except Died as death:
            log.warning("encoders.died", reason=str(death))
            self._deaths += 1
            if self._deaths >= DEATHS:
                self._resting[model] = trio.current_time() + REST_SECONDS
            tell(f"{model.name} failed, so wording took its place: {death}.")
            return None
        self._deaths = 0
        if scores.is_damaged:
            tell(_damaged(model))
        return scores

    def is_coming(self, model: Small) -> bool:
        return model in self._preparing

    def failure_of(self, model: Small) -> str | None:
        """Why it cannot be had just now, if its download has failed."""
        return self._failures.get(model) if self._is_resting(model) else None

    def _is_resting(self, model: Small) -> bool:
        return trio.current_time() < self._resting.get(model, -1)

    async def _load(self, model: Small) -> None:
        def keep(text: str) -> None:
            self._untold[model] = text

        scores = await self.call(model, Load(str(model.folder)), keep)
        if scores and scores.is_damaged and _can_be_had(model) and model not in self._preparing:
            self._preparing.add(model)
            await self._prepare(model)

    async def _prepare(self, model: Small) -> None:
        # At low priority, and apart from the encoders, which may be scoring meanwhile.
        limits = Limits(silence_seconds=REST_SECONDS, niceness=10)
        child, progress = Child("breezed.models.small.prepare", limits), Progress()
        try:
            await child.start(env=hub_environment())
            await child.send(model)
            while not (progress.done or progress.error):
                progress = await child.receive(Progress)
        except Died as error:
            progress = Progress(error=f"Cannot prepare {model.name}: {error}.")
        finally:
            self._preparing.discard(model)
            await child.stop()
        log.info("encoders.prepared", model=model.name, error_text=progress.error or None)
        if progress.error:
            self._resting[model] = trio.current_time() + REST_SECONDS
            self._failures[model] = progress.error
            self._untold[model] = f"{progress.error} Meanwhile, wording does its job."


def _can_be_had(model: Small) -> bool:
    return is_folder(model.name) or not files.is_offline()


def _damaged(model: Small) -> str:
    remedy = "It is fetched again as soon as that can be done."
    if not _can_be_had(model):
        remedy = "HF_HUB_OFFLINE forbids fetching it again: run `breezed models pull` without that."
    return f"The files of {model.name} are damaged, so breezed goes by wording instead. {remedy}"


def _fetching(models: Mapping[Job, Small]) -> str:
    """The notice that these downloads have begun."""
    described = (
        f"the {job.replace('_', ' ')}, which {JOBS[job].purpose}"
        + (f" ({model.megabytes} MB)" if model.megabytes else "")
        for job, model in models.items()
    )
    return (
        f"Fetching in the background, once: {', and '.join(described)}. Meanwhile breezed goes by"
        ' wording alone. To do without a small model, set it to "off" under [evidence].'
    )


class Scorer:
    """One job's model, as a turn sees it."""

    def __init__(
        self, host: SmallModels, config: Evidence, job: Job, tell: Callable[[str], None]
    ) -> None:
        self._host, self._config, self._job, self.tell = host, config, job, tell
        self._models = files.chosen(config)
        self._model = self._models.get(job)

    @property
    def is_ready(self) -> bool:
        return self._model is not None and self._model.is_ready

    @property
    def is_coming(self) -> bool:
        """Whether its download is under way."""
        return self._model is not None and self._host.is_coming(self._model)

    @property
    def multilingual(self) -> "Scorer":
        """The model that does this job in other languages than English."""
        return Scorer(self._host, self._config, files.MULTILINGUAL[self._job], self.tell)

    def prepare(self, *, alone: bool = False) -> None:
        """Start to load or fetch it. Unless it is wanted `alone`, those that come at once come
        together, since a turn that ranks will check too.
        """
        needed = {
            job: model
            for job, model in self._models.items()
            if job == self._job or (JOBS[job].at_once and JOBS[self._job].at_once and not alone)
            if files.may_fetch(job, self._config) or model.is_ready
        }
        self._host.make_ready(needed, self.tell)

    async def arrival(self) -> None:
        """Wait for a download that is under way."""
        while self.is_coming:  # noqa: ASYNC110
            await trio.sleep(LOOK_SECONDS)

    async def score(self, pairs: Sequence[tuple[str, str]]) -> list[dict[str, float]] | None:
        """Each pair's raw scores, by label. None while the model cannot be used."""
        return await self._call(lambda folder: Score(folder, list(pairs)))

    async def match(
        self, texts: Sequence[str], examples: dict[str, list[str]]
    ) -> list[dict[str, float]] | None:
        """How well each text matches each group of examples. None as for `score`."""
        return await self._call(lambda folder: Match(folder, list(texts), examples))

    async def nearness(self, text: str, others: Sequence[str]) -> list[float] | None:
        """How near in meaning each of the others is to the text. None as for `score`."""
        rows = await self._call(lambda folder: Near(folder, text, list(others)))
        return [row["nearness"] for row in rows] if rows else None

    async def nearest(self, text: str, language: str, among: Stored, most: int) -> dict[int, float]:
        """The cosines of the stored vectors that are nearest to a text. Empty without the model."""
        scores = await self._scores(lambda folder: Nearest(folder, text, language, among, most))
        return scores.nearest if scores else {}

    async def spans(self, question: str, passages: Sequence[str]) -> list[Span] | None:
        """The words of each passage that best answer the question. None as for `score`."""
        scores = await self._scores(lambda folder: Read(folder, question, list(passages)))
        return scores.spans if scores else None

    async def _call(self, request: Callable[[str], Request]) -> list[dict[str, float]] | None:
        scores = await self._scores(request)
        return scores.rows if scores else None

    async def _scores(self, request: Callable[[str], Request]) -> Scores | None:
        if not (model := self._model):
            return None
        scores = await self._host.call(model, request(str(model.folder)), self.tell)
        if scores and scores.is_damaged:
            self.prepare()
        return scores if scores and not scores.is_damaged else None
