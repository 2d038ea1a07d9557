"""How much the shim reads before it gives up and follows `on_error`. See docs/limits.md."""

FILE_BYTES = 64 << 20  # a description, an included file or a list of queue items
INCLUDE_DEPTH = 19  # HTCondor's own
INCLUDED_FILES = 20_000
INCLUDED_LINES = 250_000
VALUE_CHARS = 4 << 20  # one macro's value, expanded
SUBSTITUTIONS = 10_000  # while one value is expanded
FUNCTION_DEPTH = 20  # $INT(a), where a is $INT(b), and so on
COPIED_CHARS = 256 << 20  # by the substitutions in one value, or by all self-references
OVERRUNS = 20  # values past one of the last four limits; with more, the whole description is given up
REMEMBERED_MACROS = 5_000_000  # macros times queue statements
NUMBERED_JOBS = 1_000_000  # in one statement, when a rule reads $(Process) or $(Step)
EXPRESSION_CHARS = 100_000  # of an expression, with the attributes that it names written out
DRY_RUNS = 100  # for questions about single jobs, in one submission
DRY_RUN_JOBS = 20_000  # kinds of job, where a change for some of them could reach the others
DRY_RUN_SECONDS = 120  # for one dry run
REGEX_SECONDS = 1.0  # of processor time for one regular expression, and a thousandth more for each use
PROGRAM_OUTPUT_BYTES = 1 << 20  # of a `run` program
