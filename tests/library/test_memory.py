"""/remember, /recall, and a project's instructions."""

import pytest

from breezed.limits import MEMORY_CHARS


async def test_what_is_remembered_reaches_answers_and_no_model_with_tools(api, world):
    for _ in range(2):
        assert "Remembered" in (await api.ask("/remember I am allergic\nto walnuts.")).text
    assert (await api.get("memory"))["text"] == "- I am allergic to walnuts.\n"
    await api.ask("Suggest a cake.")
    assert "walnuts" in world.prompts("chat")[-1] and "walnuts" not in world.prompts("decide")[-1]

    await api.send("memory", text="x" * MEMORY_CHARS)
    assert "limit" in (await api.ask("/remember More."))[-1]["message"]
    await api.send("memory", text="")
    await api.ask("Suggest a cake.")
    assert "remember" not in world.prompts("chat")[-1]


@pytest.mark.parametrize(
    ("edited", "meanwhile", "merged"),
    [
        ("a X c", "a b c d", "a X c d"),
        ("", "a b c d", "d"),
        ("a b c e", "a c", "a c e"),
        ("a X c", "a Y c", "a X Y c"),
        ("F x F a b c", "a b c F y F", "F x F a b c F y F"),
        ("a b c d", "a b c d", "a b c d"),
    ],
)
async def test_a_save_keeps_what_has_changed_since_it_looked(api, edited, meanwhile, merged):
    def lines(words):
        return "".join(f"{word}\n" for word in words.split())

    await api.send("memory", text=lines(meanwhile))
    saved = await api.send("memory", text=lines(edited), replaces=lines("a b c"))
    assert saved["text"] == lines(merged)


async def test_recall_answers_from_other_chats_and_never_from_itself(api, world):
    told = await api.ask("My boat is moored at berth 47.", webSearch=False)
    await api.ask("What is a good cake?", webSearch=False)
    for _ in range(2):
        (source,) = (await api.ask("/recall Where do I moor my boats?")).found["sources"]
        assert (source["origin"], source["file"]) == ("chat", f"/s/{told.session}")
    assert "berth 47" in world.prompts("chat")[-1] and not world.prompts("decide")
    assert "No earlier chat" in (await api.ask("/recall zeppelins")).notices


async def test_a_users_own_prompt_of_the_same_name_still_wins(api, home, world):
    (prompts := home.path / ".config/breezed/prompts").mkdir(parents=True)
    (prompts / "recall.md").write_text("List product recalls of $1.")
    await api.ask("/recall cars", webSearch=False)
    assert "List product recalls of cars." in world.prompts("chat")[-1]


async def test_a_projects_instructions_are_its_agents_file(api, home, world):
    (folder := home.path / "boat").mkdir()
    await api.send("project", cwd=str(folder), text="Use knots.")
    await api.ask("How fast is it?", cwd=str(folder), webSearch=False)
    assert (folder / "AGENTS.md").read_text() == "Use knots."
    assert "Use knots." in world.prompts("chat")[-1]
