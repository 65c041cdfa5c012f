import pytest

from breezed.documents.document import Document
from breezed.limits import KEPT_PAGES, KEPT_PROMPTS
from breezed.store import pages, prompts, schema
from tests.documents.pdfs import pdf
from tests.rig import attached

SURVEY = pdf("The harbour has a fish market.", "The Zorvath lighthouse is 47 m tall.")


async def attach(api, name="survey.pdf", content=SURVEY):
    frames = await api.ask("How tall?", webSearch=False, attachments=[attached(name, content)])
    return frames.session, frames.found["sources"][0]["file"]


async def delete(api, session):
    (await api.http.delete("/api/chat/session", params={"sessionId": session})).raise_for_status()


async def test_a_file_is_stored_once_and_goes_with_the_last_chat_that_has_it(api, home):
    (first, route), (second, _) = await attach(api), await attach(api)
    copy = (await api.command(second, "clone"))["newSessionId"]
    count = await api.core.shared.store.read(
        lambda db: db.execute("SELECT count(*) FROM originals").fetchone()
    )
    assert count == (1,)

    for session in (first, second, copy):
        assert (await api.http.get(route)).content == SURVEY
        await delete(api, session)

    assert (await api.http.get(route)).status_code == 404
    assert not any(b"%PDF" in path.read_bytes() for path in home.data.iterdir())


async def test_an_export_brings_the_original_back(api, home):
    session, route = await attach(api)
    path = (await api.command(session, "export", "chat.jsonl"))["path"]
    await delete(api, session)

    await api.send("chat/resume", sessionFile=path)

    assert (await api.http.get(route)).content == SURVEY


@pytest.mark.parametrize("name", ["a.html", 'a"\r\nb.svg'])
async def test_markup_is_served_as_text_in_a_sandbox(api, name):
    reply = await api.http.get((await attach(api, name, "<svg><script>alert(1)</script></svg>"))[1])

    assert reply.headers["content-type"].startswith("text/plain")
    assert "sandbox" in reply.headers["content-security-policy"]
    assert reply.headers["x-content-type-options"] == "nosniff"


def test_what_is_kept_of_prompts_and_pages_is_bounded_and_the_newest_is_whole(tmp_path):
    db = schema.connect(tmp_path)
    db.execute("PRAGMA synchronous = OFF")
    for n in range(5 * KEPT_PROMPTS):
        sent = prompts.Sent("answer", "m", ["system", "user"], ["Be brief.", f"Question {n}"])
        prompts.save(db, "s", f"run {n}", [sent])
        pages.keep(db, "s", [Document([], url=str(n))])

    assert prompts.load(db, f"run {n}") == [sent] and not prompts.load(db, "run 0")
    assert db.execute("SELECT count(*) FROM prompt_texts").fetchone()[0] <= 2 * KEPT_PROMPTS + 1
    assert len(pages.kept(db, "s", map(str, range(n + 1)))) == KEPT_PAGES
    db.close()
