from pathlib import Path

from breezed.api.openapi import document


def test_the_openapi_file_is_what_the_structs_generate():
    saved = (Path(__file__).parents[2] / "protocol/openapi.json").read_text()

    assert saved.strip() == document(), "run: python -m breezed.api.openapi > protocol/openapi.json"
