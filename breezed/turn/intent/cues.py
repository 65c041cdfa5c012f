"""The few words that are taken as signs of what a message means.

They are English, but for closed classes such as pronouns, and for what must hold before the
embedder has been fetched. Other languages are the embedder's: see `examples`.
"""

import re

from breezed.patterns import regex
from breezed.text.dates import Recency

# How a message opens and closes.

_PLEASANTRY = (
    r"hi+|hello|hey+|thanks?(?: you)?|cheers|ok(?:ay)?|great|perfect|cool|nice|got it|yes|sorry|bye"
    r"|no(?=\W*$|[,.!])|good ?(?:bye|morning|afternoon|evening|night)|quick question"
)
SMALL_TALK = regex(
    rf"\W*(?:{_PLEASANTRY})\b(?:\W+(?:{_PLEASANTRY}|that|this|it|s|was|is|help\w*"
    r"|useful|a lot|so|very|really|much|again|for|now|all|there|the|your|please)\b){0,12}\W*",
    re.I,
)
# What may stand before a question or an order, and is no part of it.
COURTESY = regex(
    rf"(?:(?:{_PLEASANTRY}|(?:hi|hello|hey) (?:there|breezed))[,.!:]+\s*"
    r"|(?:hi|hey|please|pls|kindly|just|now|quickly|briefly"
    r"|(?:can|could|would|will) (?:you|u)|help me(?: to)?|(?:i )?(?:want|need|would like) to"
    r"|i'd like to|i (?:want|need|would like) you to)[ ,]+){0,6}",
    re.I,
)
ASKS_FOR_WEB = regex(
    r"\b(?:search (?:the web|online|the internet)(?: for)?|search for|on the web"
    r"|look (?:it |this |that )?up)\b"
    r"|^(?:google|research|look into)(?: this\b| that\b|(?= (?:the|how|wh\w+)\b))",
    re.I,
)
# An order to tell, after which comes what is asked.
ASKS_TO_BE_TOLD = regex(
    r"(?:(?:tell|show|give) me(?: about)?|(?:do you |let me )?know|find(?: out)?"
    r"|(?P<reason>explain|describe(?! an? ))|define|list|name|compare) ",
    re.I,
)
QUESTION_WORD = regex(
    r"(?:(?:and|but|so|also|in|on|at|to|for|from|by|with) )?"
    r"(?:(?P<reason>why|how(?= (?:to|do|does|did|can|could|should|would|is|are|was|were)\b))"
    r"|(?P<fact>who|whose|what|which|when|where|how)"
    r"|is|are|was|were|am|do|does|did|has|have(?= \w+ been| i\b)|can|could|will|would|should|any)\b"
    r"|(?:wie|wer|wann|wo|warum|welche[rs]?|qui|quel(?:le)?s?|quand|où|pourquoi|combien|quién"
    r"|cuándo|dónde|cómo|cuánt\w+|cuál|(?:por )?qué|quant[oaie]s?|quando|qual|quem|onde"
    r"|hoe(?:veel)?|wat|waar(?:om)?|wanneer|кто|что|когда|где|почему|как|сколько)\b"
    r"|.*(?:[谁誰哪吗嗎]|什[么麼]|多少|[几幾][个次年]|(?:です|ます)か|ใคร|อะไร|ใด|กี่|ไห[นม]|ทำไม)",
    re.I,
)
# Of a statement, which a few keywords typed as into a search box have none of.
FINITE_VERB = regex(
    r"\b(?:is|are|was|were|has|have|had|does|did|will|got|gets|said|told|left|lost|took|went|\w+n't"
    r"|(?-i:[a-z]{2,}[^e\W]ed)|he|she|they|his|her|their"
    r"|hat|ist|est|está|tiene|tem|è|ha|heeft|har|jest)\b|[他她]",
    re.I,
)

# Who a message is about.

ABOUT_THE_WRITER = regex(
    # "How do I ...?" and "Where can I ...?" are anybody's questions.
    r"(?P<english>(?<!\bdo )(?<!\bcan )(?<!\bcould )(?<!\bwould )(?<!\bwar )\bi\b(?!\.\w|\W*$)"
    r"|\bdo i have\b|\b(?:im|ive)\b)"  # Elsewhere these are "in", "and" or "the".
    r"|\b(?:me|my|mine(?=\W*$)|myself|we|our|ours|(?<!the )(?-i:us)(?=\W*$))\b"
    r"|[\w.+-]@\w|\d(?:[ -]?\d){8}"  # An email address, or the number of a phone or an account.
    r"|\b(?:ich|mich|mein\w{0,2}|wir|unser\w{0,2}|je|j(?=['’])|moi|nous|notre|mis|tengo|estoy"
    r"|nuestr[oa]s?|mi[oe]|miei|meus?|minhas?|tenho|estou|ik|mijn|wij|onze|jag|jeg|m[oó]j\w{0,3}"
    r"|mnie|jestem|benim|bana|saya|aku|tôi|я|мо[йяёею]|мо[еи]\w{1,2}|мои|мій|меня|мне|мы|наш\w{0,3}"
    r"|أنا|لدي|عندي)\b|[我私僕俺]|ฉัน|ผม|मैं|मुझ|मेर[ाीे]|(?:^| )(?:저는|제가|제|나는|내가|내) "
    # These are English words or names too.
    r"|\b(?P<shared>mir|uns|mon|ma|mes|nos|yo|m[ií]a?|soy|io|ho|(?-i:[Ee]u)|fui|ons|m[ie]g|min|mitt"
    r"|mam|ben)\b",
    re.I,
)
# A "you" is the assistant in "can you" and "what do you think", and anybody in "how do you".
YOU = regex(
    r"\b(?:(?P<anybody>how (?:do|can) you)"
    r"|(?:can|could|would|will|do|did|are|have|should|thank|want|need|like|as) (?:you|u)"
    r"|your (?:help|advice|opinion|thoughts|answer|sources?|view|take)|you (?:said|say|mention\w*)"
    r"|if you (?:can|could|know)|(?P<someone>you(?:r|rself)?|ur))\b",
    re.I,
)

# Whether it brings a text of the user's own.

_A_TEXT = (
    r"(?:text|e-?mail|mail|(?<!error )message|msg|letter|note|draft|essay|paragraph|sentence|post"
    r"|reply|cv|bio|speech|toast|eulogy|complaint|apology|diary|journal|caption|listing|advert"
    r"|intro|opening|poem|story|statement of|application|review|invit\w+)s?"
)
# These can be done to a text, or said of one, and of little else.
REWORKS_A_TEXT = regex(
    r"\b(?:shorten|rewrite|re-write|reword|rephrase|paraphrase|proof-?read|translate|condense"
    r"|reformat|(?:reply|respond) to|(?:i|me|to) (?:reply|respond|answer|word|phrase|say back)"
    r"|spell-?check|grammar|spelling|typos|wording|tone|tl;?dr|(?:ok|okay|fine) to send"
    r"|(?:sounds?|reads?|comes? across)(?= \w+\W*$|\W*$)"
    r"|polite\w*|rude|harsh|blunt|(?:in)?formal|friendl\w+|passive.aggressive|nice(?:ly|r))\b"
    rf"|\b(?:this|these|that|my|our|following|below|here'?s (?:an?|the)) "
    rf"(?:\w+ ){{0,2}}?{_A_TEXT}\b",
    re.I,
)
# These can be done to a boiler too.
MAY_REWORK = regex(
    r"(?:summari[sz]e|correct|edit|fix|polish|improve|tidy|simplify|expand|clean|make|turn|check"
    r"|review|cut|trim|tighten|soften|rate|revise|critique|thoughts|feedback)\b"
    r"(?: up| on)?(?:\W*$| (?:it|this|these|that|the (?:above|following)|for|in|into)\b)",
    re.I,
)
DICTATES_A_TEXT = regex(
    rf"(?:(?:write|draft|compose|send) (?:\w+ ){{0,3}}?{_A_TEXT}|shorten|rewrite|reword|rephrase"
    r"|proof-?read|translate|reply|tell (?:my|him|her|them)|(?:text|e-?mail|message) my"
    r"|let (?:\w+ ){1,2}know|(?:write|type|take) (?:this|that) (?:down|up)"
    r"|(?:fix|check|correct) (?:my|the) (?:spelling|grammar|english))\b",
    re.I,
)
POINTS_AT_A_TEXT = regex(r"\b(?:this|these|the (?:above|following)|below)\b", re.I)
SALUTATION = regex(
    r"(?:^|[\n:.?!] ?)(?:[Dd]ear|Hi|Hello|Sehr geehrter?|Lieber?|Hallo|Cher|Chère|Bonjour"
    r"|Estimad[oa]|Querid[oa]|Hola|Gentile|Prezad[oa]|Beste|Уважаем\w+) (?![Bb]reezed|I\b)"
    r"(?:[A-ZÀ-ÞА-Я][\w.'’-]* ?){1,4}[,\n]"
)
# "Check this claim: ..." and "Fix this error: ..." are about the world.
ABOUT_THE_WORLD = regex(
    r"\b(?:claims?|facts?|rumou?rs?|headline|news|true|accura\w+|statistic|question"
    r"|error|bug|exception|warning|crash|fails?|problem|issue"
    r"|(?:this|that) (?:so|the case)(?=\W*$))\b",
    re.I,
)
FACT_CHECK = regex(
    r"^\W*(?:\w+ ){0,3}?(?:fact[- ]?check\b|(?:check|verify) "
    r"(?:(?:(?:all|the|its|these|my) ){0,2}(?:claims|facts|citations|sources)(?: in | of |\W*$)"
    r"|.{0,60}\bagainst (?:its|their|the) (?:links|sources|citations)\b))",
    re.I,
)
PROGRAM_ERROR = regex(r"\b[A-Z]\w+(?:Error|Exception)\b|\bTraceback \(")

# What it asks for.

TASK = regex(
    r"^(?:write|compose|draft|imagine|pretend|act as|implement|create|craft|generate|solve|come up"
    r"|calculate|compute|convert|prove|translate|rewrite|suppose|describe an?|make)\b"
    r"|\b(?:spell|spelling|spelled|spelt|square root|divided by|multiplied by|jokes?|riddle)\b"
    r"|\bhow many \w+ (?:are )?in \d"
    r"|\bhow (?:do|would|can) (?:i|you|they) say\b"
    r"|\d\s*(?:[+*×^=]|plus|minus|times| [-/x] |% of)\s*\$?\d|\w ?= ?\d|```",
    re.I,
)
CURRENCY = regex(
    r"\b(dollar|euro|yen|yuan|peso|rupee|franc|ruble|krona|krone|pound|usd|eur|gbp|jpy)s?\b", re.I
)
# The answer changes. A span is wider than it sounds, since a page is often written a while before
# it matters.
CHANGES = regex(
    r"(?P<week>\b(?:today|tonight|yesterday|this (?:morning|week)|heute|gestern|hoy|ayer)\b"
    r"|[今昨]天)"
    r"|(?P<month>\b(?:last week|this month|past (?:week|few days)|breaking news)\b|本周|上周)"
    r"|(?P<year>\b(?:latest|newest|recent(?:ly)?|news|currently|right now|this year|last month"
    r"|neueste\w*|aktuell\w*|r[ée]c(?:ent|iente)\w*|últim[oa]s?|последн\w+)\b|最新|最近|目前)"
    r"|\b(?:current|tomorrow|(?:this|last|next) (?:year|month|week|weekend|season)|weather|forecast"
    r"|temperature|exchange rate|prices?|alerts?|scores?)\b|(?<!\d)20[2-9]\d(?!\d)",
    re.I,
)
RECENCIES: tuple[Recency, ...] = ("week", "month", "year")  # The groups of that, narrowest first.
NAME = regex(r"(?<=[\w,] )[\"“']?[A-Z][\w-]+")

WHOLE = regex(
    r"(?P<list>\b(?:list|enumerate|extract|find|name|pull out|put|(?:give|show) me|wh\w+ are) "
    r"(?:\w+ )?(?:all|every|each)\b|\b(?:make|create|build|draw up|give me) (?:me )?an? (?:\w+ )?"
    r"(?:table|list|timeline) (?:of|with|from)\b|\bin(?:to)? a table\b"
    r"|\bliste\w* (?:alle|tou[st])|列出所有)"
    r"|(?P<summary>\b(?:summari[sz]e|sum (?:it |this )?up|tl;?dr|recap"
    r"|(?:walk|talk|take) me through"
    r"|(?:(?<=\.\w\w)|(?<=\.\w{3})|(?<=\.\w{4})) (?:say|contain)(?=\W*$)"  # After a file's name.
    r"|brief me|boil (?:\w+ ){0,3}down|what(?:'?s| is) (?:\w+ ){1,3}about(?=\W*$|[,?.])"
    r"|(?:explain|read|go (?:through|over)) (?:me )?the (?:whole|entire)"
    r"|what(?:'s| is) in (?:it|this)\b|zusammenfass\w+|fasse\b|résume[rz]?\b"
    r"|^resum[aei]\w* (?:est[aeo]|el|la|o)\b"
    r"|riassum\w+|samenvat\w+|резюмир\w+|кратко|перескажи)|总结|總結|概括|要約|まとめ|요약)"
    # These are as often the name of a part of the document, as in "Who wrote the summary?".
    r"|(?P<noun>\b(?:summar(?:y|ies)|overview|outline|gist|highlights|rundown|synopsis|takeaways"
    r"|(?:main|key) (?:points|ideas|findings|themes)|r[ée]sum(?:é|en|o)|riassunto|резюме)\b|摘要)"
    r"|(?P<comparison>\b(?:compar\w+|differ(?:s|ences?)?|what(?:'s| has)? changed|vergleich\w*"
    r"|unterschied\w*)\b|比较|区别)",
    re.I,
)
A_FILE = regex(
    r"\b(?:this|it|these|them|both|two|files?|docs?|pdfs?|attach\w+|versions?|tables?|sheets?"
    r"|pages?|datei\w*|do[ck]ument\w*|(?P<telling>reports?|papers?|contracts?))\b|文件|文档",
    re.I,
)
THE_CHAT = regex(r"\b(?:conversation|chat|discussion|(?:your|last|that) answer)\b", re.I)
# "How do Lisbon and Porto compare for rent?", "the difference between X and Y". A "vs" is left
# whole: it names a lawsuit or a match as often, and search engines know it.
_THING = r"[\w+#.'-]+(?: [\w+#.'-]+){0,3}?"
TWO_THINGS = regex(
    rf"(?:^compare|^how do(?=.* compare)|\bdifferences? between) ({_THING})"
    rf" (?:and|with|to) ({_THING})(?: compare)?((?: (?:for|in|on|by) [^?]*)?)\W*$",
    re.I,
)
# What stands between two things of a list, and between the two ends of a range.
_AND = r"(?:and|or|vs\.?|versus|und|oder|et|ou|y|e|o|en|och|og|i|и|или)"
JOINS = rf"(?:\s*[,;、]\s*(?:{_AND} )?| {_AND} )"
UP_TO = r"(?:to|through|until|bis|à|a|hasta|até|tot|по)"
_TABLE = r"(?:table|spreadsheet|matrix|tabelle|tableau|tabla|tabella|tabela|tabel)"
A_TABLE = regex(
    r"^(?:\w+ )?(?:me |mir )?(?:(?:an?|eine|une?|una) )?(?:comparison )?"
    rf"{_TABLE}(?= (?:of(?! contents)|with|for|comparing|showing|mit|von|de|des|con|di)\b|:)"
    rf"|\b(?:as|in|into|als|en) (?:an? |einer? |una? )?{_TABLE}\b(?! \d)",
    re.I,
)
# "What were the revenue and profit of", with no verb, order or second question in it.
FACTS_OF = regex(
    r"(?P<opening>what (?:is|are|was|were)|what's|compare|list|(?:give|show|tell) me|find)? ?"
    r"(?:(?!\b(?:wh\w+|how|is|are|was|were|do|does|did|can|should|to|that|you|i|write|between"
    r"|pros|\w*advantages|differences?|history|causes?)\b)[^.:?!])+"
    r" (?:of|for|von|für|de|di) (?:the )?",
    re.I,
)
ORDERS_A_TABLE = regex(
    r"compar\w+|list|give|show\w*|tell|find|get|extract|put|fill|please|fur|pour|para"
)
EACH_FILE = regex(
    r"\b(?:(?:each|every|per|all)(?: of)?(?: (?:the|my|these))?(?: attached)?"
    r" (?:(?:file|document|doc|pdf|attachment)s?\b|\w+(?= in (?:\S+ ){0,4}folder\b| in [~/]))"
    r"|jede[rn]? (?:datei|dokument)|chaque (?:fichier|document)|cada (?:archivo|documento))"
    # "In this folder" names none, unlike "in the folder Leases" and "in the Leases folder".
    r"(?: (?:in|im|of|dans|en) (?:(?:this|the|my|that) )?"
    r"(?:folder|directory|library|project|ordner)\b(?! (?-i:[\"“~/A-Z]))"
    r"| (?:in|im|dans|en) (?:(?:the|my) )?(?:(?:folder|ordner) )?(?P<folder>[\"“][^\"”]+[\"”]"
    r"|(?:\S+ ){1,3}?(?=folder\b)|[^\s,:;?]*[^\s,:;?.](?-i: [A-Z\d]\w*)*)(?: ?folder\b)?)?",
    re.I,
)
DRAWING = regex(r"\b(?:chart|graph|plot|visuali[sz]e|dashboard|pros and cons)\b", re.I)
WIDGET = regex(
    rf"{DRAWING.pattern}|\b(?:compar(?:e|ison)|versus|vs"
    r"|trend|over time|breakdown|(?:by|per|each) (?:year|month|quarter|country)"
    r"|key (?:figures|metrics|numbers)|side by side)\b",
    re.I,
)

# Whether it leans on what was said before.

LEANS = regex(
    r"^(?P<goes_on>(?:and )?(?:what|how) about|and|also)\b"
    # These use up the pronouns that stand for nothing, or for a word of the message itself.
    r"|\b(?:(?:is|was) it|it(?: is|'s| was)) \w+ (?:to|that|for|if|in|at)\b"
    r"|\b(?:is|are|was|were|has|have) there\b|\bthere(?: is|'s| are| was| were| has| have)\b"
    r"|(?<=\w )(?:when|if|because|while|before|after|and|but|so) "
    r"(?:it|its|he|she|they|his|her|their)\b"
    r"|\b(?P<english>it|its|he|she|they|him|her|his|their|them|there|those|(?:which|that|other) one"
    r"|that(?=\W*$)|(?:is|was|does|did|would|will|about|of|for) that)\b"
    r"|(?P<foreign>\b(?:er|sie|(?<!gibt )es|ihr\w{0,2}|sein\w{0,2}|dort|il|elle|ils|él|ella|он|она"
    r"|они|его|её|там)\b|[它他她]|それ|その)",
    re.I,
)
