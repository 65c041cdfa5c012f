from tests.world import looks_up, writes

FACT = "The Zorvath lighthouse is 47 m tall."


async def test_a_question_is_searched_read_answered_and_checked(api, world):
    url = world.site(
        "Zorvath", "The harbour has a small fish market on Fridays, and little else.", FACT
    )
    world.models["decide"] = looks_up("Zorvath lighthouse height")
    world.models["chat"] = writes("It is 47 m tall [1]. It is 74 m tall [1]. It is pink [9].")

    found = (await api.ask("How tall is the Zorvath lighthouse?")).found

    assert [source["url"] for source in found["sources"]] == [url]
    assert [(citation["verdict"], citation.get("quote")) for citation in found["citations"]] == [
        ("supported", FACT),
        ("unsupported", FACT),
        ("unknown-source", None),
    ]


async def test_a_marker_in_a_turn_without_a_search_means_the_earlier_source(api, world):
    url = world.site("Zorvath", FACT)
    world.models["decide"] = looks_up("Zorvath lighthouse height")
    world.models["chat"] = writes("The lighthouse is 47 m tall [1].")
    session = (await api.ask("How tall is it?")).session

    found = (await api.ask("Repeat, please.", sessionId=session, webSearch=False)).found

    assert (found["sources"][0]["url"], found["citations"][0]["verdict"]) == (url, "supported")
    assert (
        "[1]" in world.calls_to("chat")[1].prompt
        and "<sources>" not in world.calls_to("chat")[1].prompt
    )
