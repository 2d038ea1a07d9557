"""Why the shim may be unsure. An Unsure has one of these as its code, and the fields that it names.

Each completes the sentence "the shim cannot know ...", and has its way out in remedies.py.
"""

# Reading the description.
DESCRIPTION = "the description"
STREAM = "what {name} will hold"
NAMED_PIPE = "the content of {path}, which can be read only once"
NUL_BYTES = "a file with NUL bytes"
COMMAND_OUTPUT = "the output of `{command}`, which only a real submission runs"
TEMPLATE = "the submit template {name}, which this host did not have at the last reload"
VERSION = "HTCondor's version"
WORKING_DIRECTORY = "the working directory, which has been deleted"

# Queue statements.
JOB_COUNT = "the number of jobs"
NO_ITEMS = "the items of a queue statement that has none"
SHORT_ROW = "the value of a queue variable in a blank or short row"
EARLY_SLICE = "a slice that starts before the first item"
TABLE_OPTIONS = "a queue table with options"
FILE_PATTERN = "a pattern that C and Python read differently"
EARLIER_UNIVERSE = "whether an earlier queue statement has jobs, whose universe would hold"

# Values.
MACRO = "the value of $({name})"
FUNCTION = "the value of ${name}()"
AT_MATCH_TIME = "the value of {key}, whose $$(...) is filled in when the job is matched"
CLUSTER_NUMBER = "the answer, which depends on the cluster's number or on the date"
NOT_A_STRING = "the value of {key}, which is not a plain string"
NOT_A_UNIVERSE = "the value of +JobUniverse, which is not a universe's number"
NOT_A_BOOLEAN = "whether {key} is true"
NOT_A_NUMBER = "how large {key} is: it is no number"
LIMIT_NOT_A_NUMBER = "how large {key} is: its limit is no number"
MIXED_LIST = "the items of a list that holds more than strings and numbers"
NO_VALUE_YET = "the value of {key}: it is an expression that only the pool can evaluate"
NO_AMOUNT_YET = "how large {key} will be: it is an expression that only the pool can evaluate"
SLOW_REGEX = "what the regular expression {pattern} matches: it takes too long"
PAST_A_LIMIT = "a value of the job: {problem}"

# Tables and placeholders.
LOST_TABLE = "the entries of the table {table}: its compiled file is missing, damaged or unreadable"
NO_ENTRY = "the value of {placeholder}: the table {table} has no entry for {key}"
NO_REPLACEMENT = "what is to replace the job's own {key}: {placeholder} has no value"

# Expressions.
FROM_THE_SCHEDD = "the job's {name}, which the schedd fills in"
DERIVED = "the job's {name}, which HTCondor works out"
EVAL = "what eval() refers to"
EXPRESSION = "the value of an expression: {problem}"
NO_RESULT = "the value of an `eval`: for this job, it is an error"
LARGE_EXPRESSION = "the value of an expression that grows past {limit} characters"

# Edits.
CONTRADICTION = "how to give this job the {key} of the rule {rule}: {problem}"
INTO_A_STRING = "how to put a text that ends in a backslash into a ClassAd string"
INTO_AN_ITEM = "how to make {placeholder} part of one item of {key}: it holds a separator"
SEMICOLON = "how to put a semicolon into a value that is not in double quotes"
INTO_OLD_ARGUMENTS = "how to put {path} into arguments that are not in double quotes"
ADD_TO_LIMITS = "how to add to concurrency_limits_expr"
VARIABLES = "which variables the job's environment has"
BUILD_NAME = "how to choose a build named {name} at match time"
RSL = "the meaning of the job's RSL, {problem}"
PROGRAM = "what {program} has to say: it {problem}"

# The hand-over.
ONLY_SOME_JOBS = "how to make this change for only some jobs of a cluster"
DEFAULT_INTERACTIVE = "how to change the default interactive job"
REJECTED_IN_DRY_RUN = "what HTCondor makes of this change: it rejects the job in a dry run"
UNFINISHED_DRY_RUN = "what the real binary makes of it: a dry run did not finish"
TOO_MANY_KINDS = "what HTCondor makes of more than {limit} different jobs"
COMPUTED_FROM = "what HTCondor makes of {key}"
