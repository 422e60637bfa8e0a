"""Limits, all well above real use. Past one, that note is refused and the rest are checked."""

MAX_NOTE_BYTES = 4 * 1024 * 1024  # Claude Code skips larger files too
MAX_LINE_LENGTH = 100_000  # characters
MAX_NESTING = 64  # Markdown lists and quotes inside each other
MAX_BRACE_EXPANSION = 256  # names that one `{a,b}` pattern stands for
MAX_CLAIMS_PER_NOTE = 10_000
MAX_CLAIMS_PER_RUN = 500_000
MAX_READING_SECONDS = 15  # of processor time, to find one note's references
MAX_CHECKING_SECONDS = 60  # likewise, to check them against the repository
MAX_URLS_PER_RUN = 5_000

MAX_FRONTMATTER_LINES = 1_000  # a longer block is read as ordinary text
MAX_IMPORT_HOPS = 4  # of `@path`, as far as Claude Code follows them
MAX_GEMINI_IMPORT_HOPS = 5
MAX_IMPORTS_PER_NOTE = MAX_CLAIMS_PER_NOTE  # each is a claim, so a note with more is refused
MAX_NOTES_PER_PROJECT = 20_000
