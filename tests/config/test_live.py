import pytest

from breezed.config.live import LiveConfig
from breezed.errors import Invalid
from breezed_protocol.providers import SaveProvider


def live(home):
    home.data.mkdir(exist_ok=True)
    return LiveConfig(home.config_file(), home.config())


async def test_the_environment_beats_what_was_saved_which_beats_the_file(home, monkeypatch):
    def in_force():
        provider = home.config().providers["ollama"]
        return provider.base_url, provider.url_origin

    home.tables["providers.ollama"] = {"base_url": "http://file.example"}
    assert in_force() == ("http://file.example", "file")
    await live(home).save_provider(SaveProvider("ollama", "", base_url="http://saved.example"))
    assert in_force() == ("http://saved.example", "saved")
    monkeypatch.setenv("OLLAMA_HOST", "named.example")
    assert in_force() == ("http://named.example:11434", "environment")


async def test_a_saved_key_is_its_owners_alone_and_never_follows_a_changed_address(home):
    config = live(home)
    await config.save_provider(SaveProvider("mine", "sk-secret", base_url="http://one.example"))
    assert home.config().providers["mine"].key == "sk-secret"
    assert (home.data / "keys.json").stat().st_mode & 0o777 == 0o600
    assert "sk-secret" not in (home.data / "settings.json").read_text()

    await config.save_provider(SaveProvider("mine", "", base_url="http://two.example"))
    assert home.config().providers["mine"].key == ""


def test_a_systemd_credential_stands_for_its_variable(home, monkeypatch):
    (home.workspace / "TAVILY_API_KEY").write_text("tvly-1\n")
    monkeypatch.setenv("CREDENTIALS_DIRECTORY", str(home.workspace))
    monkeypatch.setenv("TAVILY_API_KEY", "")  # As a blank line of the environment file leaves it.

    assert home.config().providers["tavily"].key == "tvly-1"


@pytest.mark.parametrize("content", ["{", '{"format": 99}'])
def test_damaged_or_newer_saved_settings_are_refused_untouched(home, content):
    home.data.mkdir()
    (home.data / "settings.json").write_text(content)

    with pytest.raises(Invalid, match="left as it is"):
        home.config()
    assert (home.data / "settings.json").read_text() == content


async def test_what_is_set_but_has_no_effect_is_named(api):
    assert not (await api.get("chat/settings"))["diagnostics"]

    reply = await api.send(
        "chat/settings", "PATCH", settings={"themes": ["dusk"]}, roles={"verify": "stub/chat"}
    )

    assert [note.split("`")[1] for note in reply["diagnostics"]] == ["themes"]


async def test_an_unknown_setting_is_refused_even_as_null(api):
    assert (
        await api.http.patch("/api/chat/settings", json={"settings": {"bogus": None}})
    ).status_code == 400


async def test_what_a_kill_left_of_a_save_is_removed_at_the_next_start(home):
    home.data.mkdir(mode=0o700)
    for name in ("keys.jsonx1_9zzab", "keys.json.backup"):
        (home.data / name).write_text("{}")

    async with home.daemon():
        assert [path.name for path in home.data.glob("keys.json?*")] == ["keys.json.backup"]


async def test_a_server_with_no_list_works_with_typed_names_which_can_be_cleared(api, world):
    del world.routes["/v1/models"]
    await api.send("chat/providers", providerId="stub", models=["chat"])
    assert "It lists" in str(await api.send("chat/providers/test", providerId="stub"))

    saved = await api.send("chat/providers", providerId="stub", models=[])

    assert not any(provider.get("modelIds") for provider in saved["providers"])
