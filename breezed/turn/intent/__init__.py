"""What a message asks for. Nothing outside this package looks at a message's wording.

Two laws bind every guess that is made here. It never takes the library away, which has a threshold
of its own. And when it keeps something off the web, the user is told, and can look anyway.
"""

from breezed.turn.intent.facts import fact_in
from breezed.turn.intent.lists import MOST_SIDES
from breezed.turn.intent.needs import asks_about_markup, is_a_clients_chore, need_of
from breezed.turn.intent.own_text import goes_on_with_one, is_harmless, is_own_text, quotes_a_text
from breezed.turn.intent.queries import simpler, with_subject
from breezed.turn.intent.questions import is_a_pleasantry
from breezed.turn.intent.result import Grid, Intent, Whole
from breezed.turn.intent.understanding import Setting, understand

__all__ = [
    "MOST_SIDES",
    "Grid",
    "Intent",
    "Setting",
    "Whole",
    "asks_about_markup",
    "fact_in",
    "goes_on_with_one",
    "is_a_clients_chore",
    "is_a_pleasantry",
    "is_harmless",
    "is_own_text",
    "need_of",
    "quotes_a_text",
    "simpler",
    "understand",
    "with_subject",
]
