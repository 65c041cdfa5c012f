import pytest

from breezed.workspace import resources
from breezed_protocol.settings import Settings

PROMPT = (
    "---\ndescription: Use when: a café needs a review\nargument-hint: [name]"
    " [town]\n---\nReview $1 in $2.\n"
)


@pytest.fixture
def load(tmp_path):
    def load(files):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(
                content if isinstance(content, bytes) else content.encode()
            )
        return resources.load(tmp_path, Settings())

    return load


@pytest.mark.parametrize(
    "saved",
    [
        PROMPT,
        "\ufeff" + PROMPT.replace("\n", "\r\n"),
        "\n" + PROMPT.replace("---\n", "--- \n").rstrip(),
    ],
)
def test_a_prompt_reads_the_same_however_it_was_saved(load, saved):
    found = load({".breezed/prompts/review.md": saved})

    about = found.prompts["review"].about
    assert (about.description, about.argument_hint) == (
        "Use when: a café needs a review",
        "[name] [town]",
    )
    assert found.expand("review", '"Le Phare" Brest') == "Review Le Phare in Brest."


def test_a_price_is_no_placeholder_and_arguments_without_one_are_appended(load):
    found = load({".breezed/prompts/cheap.md": "Find one under $100 or $4.50."})

    assert found.expand("cheap", "it's a lamp") == "Find one under $100 or $4.50.\n\nit's a lamp"


def test_a_backslash_in_an_argument_is_kept(load):
    assert (
        load({".breezed/prompts/p.md": "Explain $1."}).expand("p", r"C:\Users\me")
        == r"Explain C:\Users\me."
    )


def test_a_broken_file_is_named_and_spoils_nothing_else(load):
    found = load(
        {
            "AGENTS.md": "café".encode("cp1252"),
            ".breezed/prompts/bad.md": "---\ndescription: [open\n---\nText",
            ".breezed/skills/good/SKILL.md": "Be brief.",
        }
    )

    assert list(found.skills) == ["good"] and not found.prompts and not found.agents
    assert (
        "AGENTS.md" in found.diagnostics[0]
        and "UTF-8" in found.diagnostics[0]
        and "bad.md" in found.diagnostics[1]
    )


def test_the_workspace_adds_to_the_users_instructions_and_replaces_their_prompts(load):
    own, shared = {"AGENTS.md": "Here.", ".breezed/prompts/p.md": "Here."}, ".config/breezed"
    found = load(
        own | {f"{shared}/AGENTS.md": "Everywhere.", f"{shared}/prompts/p.md": "Everywhere."}
    )

    assert (found.instructions, found.expand("p", "")) == ("Everywhere.\n\nHere.", "Here.")


@pytest.mark.parametrize("body", ["Find $ARGUMENTS under $2", "Find $ARGUMENTS for $4 to $5"])
def test_prices_stay_beside_a_placeholder(load, body):
    found = load({".breezed/prompts/cheap.md": body})

    assert found.expand("cheap", "red tea") == body.replace("$ARGUMENTS", "red tea")
