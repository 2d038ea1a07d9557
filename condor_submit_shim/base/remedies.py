"""What a user can write instead, when a job is refused for one of reasons.py."""

from . import reasons

_ASK = "Ask your admin"
_ALIKE = "Submit the jobs that differ separately"
_FILE = "Put the text into a plain file, and name that"
_ROWS = "Give the queue statement a plain list of items, with a value for each variable"
_CONSTANT = "Write a plain value in its place"
_QUOTED = "Write the value in the double-quoted syntax"

REMEDIES = {
    reasons.DESCRIPTION: _ASK,
    reasons.STREAM: _FILE,
    reasons.NAMED_PIPE: _FILE,
    reasons.NUL_BYTES: "Save the file as plain text, such as UTF-8",
    reasons.COMMAND_OUTPUT: "Submit it for real, or use -dry-run",
    reasons.TEMPLATE: "Write its lines out, or ask your admin to run `condor-submit-shim reload`",
    reasons.VERSION: "Ask your admin to run `condor-submit-shim doctor`",
    reasons.WORKING_DIRECTORY: "Change to a folder that exists",
    reasons.JOB_COUNT: "Give the queue statement a plain number",
    reasons.NO_ITEMS: _ROWS,
    reasons.SHORT_ROW: _ROWS,
    reasons.EARLY_SLICE: _ROWS,
    reasons.TABLE_OPTIONS: _ROWS,
    reasons.FILE_PATTERN: "List the files, or use a pattern with only * and ?",
    reasons.EARLIER_UNIVERSE: _ALIKE,
    reasons.MACRO: _CONSTANT,
    reasons.FUNCTION: _CONSTANT,
    reasons.AT_MATCH_TIME: "Write {key} without $$(...)",
    reasons.CLUSTER_NUMBER: "Write the value without $(Cluster) or the date",
    reasons.NOT_A_STRING: "Give {key} a string in double quotes",
    reasons.NOT_A_UNIVERSE: "Use the command `universe` instead",
    reasons.NOT_A_BOOLEAN: "Write `{key} = true` or `{key} = false`",
    reasons.NOT_A_NUMBER: "Give {key} a number",
    reasons.LIMIT_NOT_A_NUMBER: "Tell your admin",
    reasons.MIXED_LIST: "Put only strings and numbers into the list",
    reasons.NO_VALUE_YET: "Give {key} a plain value",
    reasons.NO_AMOUNT_YET: "Give {key} a plain number, or bound it with min({{YOUR_EXPRESSION, NUMBER}})",
    reasons.SLOW_REGEX: "Make the value shorter, or tell your admin",
    reasons.PAST_A_LIMIT: "Make the submission smaller, or split it in several",
    reasons.LOST_TABLE: "Ask your admin to run `condor-submit-shim reload`",
    reasons.NO_ENTRY: "Use a value that it has, or ask your admin to add this one",
    reasons.NO_REPLACEMENT: "Give that a value, or leave {key} out",
    reasons.FROM_THE_SCHEDD: _ASK,
    reasons.DERIVED: _ASK,
    reasons.EVAL: "Write the expression without eval()",
    reasons.EXPRESSION: _CONSTANT,
    reasons.NO_RESULT: "Check that the job's numbers have no quotes, and its strings do, or ask your admin",
    reasons.LARGE_EXPRESSION: _CONSTANT,
    reasons.CONTRADICTION: "Change the job so that it can have that {key}, or ask your admin",
    reasons.INTO_A_STRING: "Take the backslash off the end of the value",
    reasons.INTO_AN_ITEM: "Write the value without commas or spaces",
    reasons.SEMICOLON: _QUOTED,
    reasons.INTO_OLD_ARGUMENTS: _QUOTED,
    reasons.ADD_TO_LIMITS: "Use concurrency_limits instead",
    reasons.VARIABLES: "Write the variables' names out",
    reasons.BUILD_NAME: "Rename the file, without quotes or backslashes",
    reasons.RSL: "Mend the RSL",
    reasons.PROGRAM: "Try again, and tell your admin if it still fails",
    reasons.ONLY_SOME_JOBS: _ALIKE,
    reasons.DEFAULT_INTERACTIVE: "Name a submit file after -interactive",
    reasons.REJECTED_IN_DRY_RUN: _ALIKE,
    reasons.UNFINISHED_DRY_RUN: "Try again, and tell your admin if it still fails",
    reasons.TOO_MANY_KINDS: "Split the submission in several",
    reasons.COMPUTED_FROM: "Give {key} a plain value",
}
