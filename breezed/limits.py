"""The limits that users can meet. docs/security.md says what happens past each."""

MIB = 1024 * 1024

ATTACHED_BYTES = 50 * MIB  # With one message: as much as the largest file that can be read.
BODY_BYTES = 72 * MIB  # Those as base64, and the longest message.
MESSAGE_CHARS = 1_000_000
ATTACHMENTS = 20
DOCUMENT_CHARS = 5 * MIB

CHECKED_CHARS = 200_000
CHECKED_SOURCES = 250
CHECKED_SOURCE_CHARS = 30 * MIB  # All of a text's sources together.
REWORDED_SENTENCES = 20  # That a language model is asked to correct,
REWORDING_SECONDS = 120  # and for how long.
CHECK_SEARCHES = 10
CHECKED_SENTENCES = 3000
SENTENCES_BY_VERIFY = 200  # Five calls of a language model.
SENTENCES_BY_MODEL = 400  # Of an answer. Wording checks the rest.
COVERED_CHARS = 2_000_000

WAITING_MESSAGES = 32
RUNNING_TURNS = 256
SSE_CLIENTS = 1024

TOOL_CALLS = 4
SEARCH_ROUNDS = 3
QUERY_CHARS = 400
SCOPE_SITES = 1000  # In one list.

SERVER_TOOLS = 1000
TOOL_SECONDS = 120
TOOL_RESULT_BYTES = 5 * MIB

PAGE_BYTES = 5 * MIB
PARSE_SECONDS = 30
REDIRECTS = 5
PDF_BYTES = 25 * MIB
PDF_PAGES = 500
PICTURE_BYTES = 50 * MIB
PICTURE_PIXELS = 50_000_000
SCANNED_PAGES = 30  # Recognised in one turn. The library has no such limit.
OFFICE_BYTES = 50 * MIB
UNPACKED_BYTES = 200 * MIB
LIBRARY_FILES = 200_000
MEMORY_CHARS = 8000  # It is a part of every prompt.
READER_MEMORY_BYTES = 1024 * MIB
RECOGNISER_MEMORY_BYTES = 2048 * MIB

ANSWER_CHARS = 2_000_000
MODEL_SILENCE_SECONDS = 600  # A large model can take minutes to load before it sends its headers.

QUESTION_SECONDS = 600
KERNEL_RUN_SECONDS = 300
KERNEL_OUTPUT_CHARS = 20_000
KERNEL_IMAGE_BYTES = 4 * MIB
KERNEL_ROUNDS = 6

PLAN_STEPS = 8
PAGES_PER_STEP = 5
RESEARCH_SECONDS = 600

TABLE_CELLS = 200
TABLE_LABEL_CHARS = 200
PAGES_PER_CELL = 3

WATCHES = 50
WATCH_SHORTEST_SECONDS, WATCH_LONGEST_SECONDS = 3600, 365 * 86_400
WATCH_LOOK_SECONDS = 1800  # A first one may have to download a model.

NAME_CHARS = 200
KEPT_PAGES = 40  # In a session: those of a research report, or of five answers.
KEPT_PAGE_BYTES = 100 * MIB  # In all sessions together.
KEPT_PROMPTS = 50  # At least, in a session.

WORKSPACE_FILE_BYTES = MIB
