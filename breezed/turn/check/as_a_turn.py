"""A message that has a text checked. Its answer is that text, with the verdicts."""

import re

from msgspec.structs import replace

from breezed.documents.document import Document, Raw
from breezed.errors import Invalid
from breezed.store.records import Ask, CheckAsk
from breezed.turn.check import intake
from breezed.turn.check.any_text import TextCheck
from breezed.turn.check.preparing import Text, prepared
from breezed.turn.check.text_sources import Fetching, Wanted
from breezed.turn.context import Material, Services, SessionHost
from breezed.turn.intent import Intent
from breezed.turn.lookup.library import Shelf
from breezed.turn.output import Output
from breezed.turn.roles import Roles
from breezed.web.bounds import Bounds

NAME_WORDS, NAME_CHARS = 8, 60


class CheckTurn:
    def __init__(
        self, ask: Ask, session: SessionHost, roles: Roles, services: Services, out: Output
    ) -> None:
        self._ask, self._session = ask, session
        self._roles, self._services, self._out = roles, services, out
        self._choices = ask.check or CheckAsk()

    async def run(
        self, intent: Intent, material: Material, shelf: Shelf | None, bounds: Bounds
    ) -> bool:
        """False if it was only guessed that a check is meant, and there is nothing to check by."""
        ask, session = self._ask, self._session
        try:
            text, notices = await self._text(intent, material)
        except Invalid:
            if ask.check:
                raise
            return False
        if not (ask.check or text.wanted):
            return False
        for notice in notices:
            self._out.notice(notice)
        await session.name(f"Check: {self._choices.name or _opening(text)}")
        earlier = session.sources_of(ask.repeats) if ask.repeats else None
        fetching = Fetching(self._may_fetch, earlier is not None, session.keep_page, bounds)
        about = (text, self._choices, self._roles, self._services, self._out)
        await TextCheck(*about, fetching=fetching, shelf=shelf, earlier=earlier).run()
        return True

    @property
    def _may_fetch(self) -> bool:
        """To choose a check is to ask for its links to be read. A guess heeds the switch."""
        return self._ask.web_search or self._ask.check is not None

    async def _text(self, intent: Intent, material: Material) -> tuple[Text, list[str]]:
        files, original, notices = list(material.files), intent.text_to_check, list[str]()
        if not original:
            files = files or [own for own in material.all_files if own.title in intent.named_files]
            if not files:
                raise Invalid("/check needs a text after it, an article's address, or a file.")
            original, notices = await self._attached(files.pop(0))
        elif intake.is_an_address(original):
            if not self._may_fetch:
                raise Invalid("Web search is off, so the article was not read.")
            await self._out.status("Reading the article")
            article = await intake.article_at(original, self._roles, self._services)
            original, notices = article.text, article.notices
        return await prepared(original, _given(self._choices, files)), notices

    async def _attached(self, file: Document) -> tuple[str, list[str]]:
        """It is read again, since it was read without its links."""
        if (data := await self._session.original(file.original)) is None:
            raise Invalid(f"The original of {file.title} was not kept. Attach it again.")
        self._choices = replace(self._choices, name=file.title)
        draft = await intake.draft_of(Raw(data, file.title, with_links=True), self._services)
        return draft.text, draft.notices


def _given(choices: CheckAsk, files: list[Document]) -> list[Wanted]:
    """The sources that were named, and then any other files of the message."""
    by_digest = {file.original: file for file in files}
    named = [Wanted(own.url, own.title, by_digest.get(own.original)) for own in choices.sources]
    taken = {own.original for own in choices.sources}
    return named + [Wanted("", file.title, file) for file in files if file.original not in taken]


def _opening(text: Text) -> str:
    """The start of its first heading or statement. A chatbot opens with a greeting."""
    telling = (own for own in text.order if own.is_heading or own in text.stated)
    first = next((own.text for own in telling), text.marked[:NAME_CHARS])
    return " ".join(re.sub(r"[#*_>|`]", "", first).split()[:NAME_WORDS])[:NAME_CHARS]
