import pytest


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("cafe", True),
        ("LIGHTH there", True),
        ("灯塔", True),
        ("塔灯", False),
        ('" OR * NEAR(', False),
        ("'; --", False),
    ],
)
async def test_a_search_takes_words_in_any_script_and_never_syntax(api, typed, found):
    await api.ask("Is the lighthouse café near 北方灯塔?", webSearch=False)

    assert bool((await api.get("chat/sessions", q=typed))["sessions"]) == found


async def test_a_name_is_found_in_any_case(api):
    await api.command((await api.ask("Hi", webSearch=False)).session, "name", "Маяк Élan")

    assert (await api.get("chat/sessions", q="маяк ÉLAN"))["sessions"]


async def test_a_deleted_session_leaves_no_byte_on_the_disk(api, home):
    attached = [{"name": "a.txt", "data": "cXV1eGZpbGU="}]
    kept = (await api.ask("Keep this", webSearch=False)).session
    session = (await api.ask("My quuxword is secret", webSearch=False, attachments=attached)).session

    (await api.http.delete("/api/chat/session", params={"sessionId": session})).raise_for_status()

    assert not any(b"quux" in path.read_bytes() for path in home.data.iterdir())
    assert [row["id"] for row in (await api.get("chat/sessions", q="keep"))["sessions"]] == [kept]
