"""Office's equations, written on one line as people type them: (a+b)/2, x^2, sqrt(y)."""

from typing import Any

from breezed.documents.office.package import attribute, name_of


def written(element: Any) -> str:
    """An equation, or any part of one. A form that is not known gives its parts in order."""
    kind = name_of(element)
    if kind == "t":
        return str(element.text or "")
    if kind.endswith("Pr") or kind == "del":
        return ""

    def part(name: str, between: str = "") -> str:
        return between.join(map(written, element.iterfind(f"{{*}}{name}")))

    def option(name: str, usual: str) -> str:
        found = element.find(f"{{*}}{kind}Pr/{{*}}{name}")
        return usual if found is None else attribute(found, "val") or ""

    def scripts() -> str:
        pairs = ("_", part("sub")), ("^", part("sup"))
        return "".join(sign + _grouped(text) for sign, text in pairs if text)

    match kind:
        case "f" if option("type", "") == "noBar":
            return f"{part('num')} choose {part('den')}"
        case "f":
            return f" {_grouped(part('num'))}/{_grouped(part('den'))} "
        case "sSup" | "sSub" | "sSubSup":
            return f"{part('e')}{scripts()} "
        case "sPre":
            return f"{scripts()} {part('e')}"
        case "rad":
            degree, inner = part("deg"), part("e").strip()
            return f"root({degree}, {inner})" if degree else f"sqrt({inner})"
        case "d":
            return (
                option("begChr", "(")
                + part("e", option("sepChr", "|")).strip()
                + option("endChr", ")")
            )
        case "nary":
            return f"{option('chr', '∫')}{scripts()} {part('e')}"
        case "func":
            return f" {part('fName').strip()} {part('e')}"
        case "limLow" | "limUpp":
            return part("e") + ("_" if kind == "limLow" else "^") + _grouped(part("lim"))
        case "acc" | "bar":
            return _grouped(part("e")) + option("chr", "\u0302" if kind == "acc" else "\u0305")
        case "m":
            return f"[{part('mr', '; ')}]"
        case "mr":
            return part("e", ", ")
        case "eqArr":
            return part("e", "; ")
    return "".join(map(written, element))


def on_one_line(equation: Any) -> str:
    return " ".join(written(equation).replace("\u2061", " ").split())


def _grouped(text: str) -> str:
    text = text.strip()
    return text if len(text) == 1 or text.replace(".", "").isdecimal() else f"({text})"
