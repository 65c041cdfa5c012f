"""A verdict in words, the same in the page, on a terminal and in an export."""

from breezed_protocol.parts import Citation

LABELS = {
    "supported": "found in the source",
    "added": "found in this source by breezed; the text did not cite it",
    "through": "found in another source that is cited with this one",
    "contradicted": "contradicted by the source",
    "unsupported": "not found in the source",
    "unchecked": "not checked",
    "unknown-source": "there is no such source",
    "pending": "not checked yet",
    "unmarked": "cited, with nothing here that was checked",
}


def kind_of(citation: Citation) -> str:
    """Its key in LABELS."""
    if citation.verdict == "supported":
        return "through" if citation.through else "added" if citation.added else "supported"
    return citation.reason if citation.reason in ("contradicted", "unchecked") else citation.verdict


def is_alarm(citation: Citation) -> bool:
    """What could not be judged is none."""
    return citation.verdict != "supported" and citation.reason != "unchecked"


def remarks(citation: Citation) -> list[str]:
    """What a reader must know of it. Nothing, for a claim that is plainly supported."""
    lines = []
    if citation.verdict != "supported":
        differs, why = citation.differs, citation.cause or ""
        if differs and differs.claim and differs.source:
            why = f"“{differs.source}”, not “{differs.claim}”"
        lines.append(": ".join(filter(None, (LABELS[kind_of(citation)].capitalize(), why))) + ".")
        if citation.quote and citation.reason == "contradicted":
            place = f" ({citation.locator})" if citation.locator else ""
            lines.append(f"It reads{place}: “{citation.quote}”")
        if citation.suggestion:
            lines.append(f"Suggested: “{citation.suggestion}”")
        if citation.decision:
            lines.append(f"This was {citation.decision}.")
    if citation.edited:
        lines.append(
            f"Edited to: “{citation.edited.claim}”" if citation.edited.claim else "Deleted."
        )
    for other in citation.disputed or ():
        lines.append(f"Sources disagree. [{other.n}] reads: “{other.quote}”")
    return lines
