"""Gets the small models in the background, and scores with those that are ready.

Nothing here makes a turn wait for a download, or fail: with no model, wording does its job.
"""

import contextlib
from collections.abc import Callable, Sequence

import structlog
import trio

from breezed.children.child import Child, Died, Limits, hub_environment
from breezed.config.file import Evidence
from breezed.models.builtin.files import is_folder
from breezed.models.small import files
from breezed.models.small.files import Job, Small
from breezed.models.small.prepare import Progress
from breezed.models.small.wire import Request, Scores

IDLE_SECONDS = 300  # Loading them again takes about a second, and overlaps with the search.
SILENCE_SECONDS = 60
LOOK_SECONDS = 0.2
REST_SECONDS = 3600  # After a download has failed.
DEATHS = 3  # In a row. Then the process is not started again until the rest is over.
BY_WORDING = "Until they are ready, wording alone ranks and checks."
log = structlog.get_logger()


class SmallModels:
    """The daemon's one process of encoders, and their downloads."""

    def __init__(self) -> None:
        self._child = Child("breezed.models.small.helper", Limits(IDLE_SECONDS, SILENCE_SECONDS))
        self._chores, self._waiting = trio.open_memory_channel[tuple[Small, bool]](8)
        self._preparing: set[Small] = set()
        self._resting: dict[Small, float] = {}
        self._untold: dict[Small, str] = {}  # Failures that no turn has told of yet.
        self._deaths = 0

    async def run(self) -> None:
        """Owns the processes."""
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._child.run)
            async for model, is_ready in self._waiting:
                nursery.start_soon(self._load if is_ready else self._prepare, model)

    def scorer(self, job: Job, config: Evidence, tell: Callable[[str], None]) -> "Scorer":
        """For one turn, which `tell` reaches."""
        return Scorer(self, files.chosen(config), job, tell)

    def make_ready(self, models: Sequence[Small], tell: Callable[[str], None]) -> None:
        """Start to load or to download them, and return at once."""
        started = []
        for model in models:
            if failure := self._untold.pop(model, None):
                tell(f"{failure} Meanwhile, wording does its job.")
            is_ready = model.is_ready
            if self._is_resting(model) or model in self._preparing:
                continue
            if is_ready and self._child.is_running:
                continue
            if is_ready or is_folder(model.name) or not files.is_offline():
                with contextlib.suppress(trio.WouldBlock):
                    self._chores.send_nowait((model, is_ready))
                    started += [] if is_ready else [model]
        self._preparing.update(started)
        if started:
            size = sum(model.megabytes for model in started)
            tell(
                f"The small models that rank and check{f' ({size} MB)' * bool(size)} are being"
                f" fetched in the background, as `breezed models pull` would. {BY_WORDING}"
            )

    async def score(
        self, model: Small, pairs: Sequence[tuple[str, str]], tell: Callable[[str], None]
    ) -> list[dict[str, float]] | None:
        """Each pair's raw scores, by label. None while the model cannot be used."""
        if self._is_resting(model) or not model.is_ready:
            return None
        try:
            request = Request(str(model.folder), list(pairs))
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
            tell(f"The files of {model.name} are damaged, so wording took its place.")
            self.make_ready([model], tell)
            return None
        return [dict(zip(scores.labels, logits, strict=True)) for logits in scores.logits]

    def is_coming(self, model: Small) -> bool:
        return model in self._preparing

    def _is_resting(self, model: Small) -> bool:
        return trio.current_time() < self._resting.get(model, -1)

    async def _load(self, model: Small) -> None:
        await self.score(model, [], lambda text: self._untold.update({model: text}))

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
            self._untold[model] = progress.error


class Scorer:
    """One job's model, as a ranker or a checker sees it."""

    def __init__(
        self, host: SmallModels, models: dict[Job, Small], job: Job, tell: Callable[[str], None]
    ) -> None:
        self._host, self._models, self._model, self._tell = host, models, models.get(job), tell

    @property
    def is_ready(self) -> bool:
        return self._model is not None and self._model.is_ready

    def prepare(self) -> None:
        """Both models, since a turn that ranks will check too."""
        self._host.make_ready(list(self._models.values()), self._tell)

    async def arrival(self) -> None:
        """Wait for a download that is under way."""
        while self._model and self._host.is_coming(self._model):  # noqa: ASYNC110
            await trio.sleep(LOOK_SECONDS)

    async def score(self, pairs: Sequence[tuple[str, str]]) -> list[dict[str, float]] | None:
        """As `SmallModels.score`."""
        return await self._host.score(self._model, pairs, self._tell) if self._model else None
