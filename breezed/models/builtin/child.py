"""Prepares, loads and runs one model."""

import sys

from jinja2 import TemplateError
from msgspec.structs import replace

from breezed.children.inside import Link
from breezed.models.builtin import files
from breezed.models.builtin.engine import Engine
from breezed.models.builtin.prepare import prepare
from breezed.models.builtin.wire import Event, Request


def load(model: str, link: Link) -> Engine:
    prepared = prepare(model, lambda text: link.send(Event("status", text)))
    if prepared.is_new:
        link.restart()  # Gives back the memory that compressing took.
    link.send(Event("status", f"Loading {model.rstrip('/').rpartition('/')[2]}"))
    if prepared.is_llama:
        from breezed.models.builtin.llama import Llama

        return Llama(files.model_folder(model), prepared.folder)
    from breezed.models.builtin.other_kinds import OtherKind

    return OtherKind(prepared.folder)


def serve(engine: Engine, link: Link) -> None:
    while True:
        request = link.receive(Request)
        try:
            for event in engine.reply(request.call) if request.call and not link.has_mail else ():
                if link.has_mail:
                    break
                if event:
                    link.send(replace(event, id=request.id))
        except (ValueError, RuntimeError, TemplateError) as error:
            link.send(Event("error", str(error), request.id))


def main() -> None:
    link = Link()
    try:
        engine = load(sys.argv[1], link)
    except Exception as error:  # Whatever the hub or the loader raises is the reason to show.
        link.send(Event("error", f"{type(error).__name__}: {' '.join(str(error).split())[:300]}"))
        return
    link.send(Event("ready"))
    serve(engine, link)


if __name__ == "__main__":
    main()
