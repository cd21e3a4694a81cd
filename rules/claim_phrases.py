"""Patterns for the English in which agents report their work, such as "all tests pass".

Each pattern is searched for in one sentence of an agent's message.
"""

import re

NUMBER_WORDS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_NUMBER = rf"(?<![\w./#-])(\d{{1,3}}(?:,\d{{3}})+|\d+|{'|'.join(NUMBER_WORDS)})"


def _phrase(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


HEDGE = _phrase(
    r"\b(?:not|never|no longer|unable|cannot|should|would|will|could|might|may|must|can|if|once"
    r"|unless|until|whether|before|previously|initially|earlier|originally|todo|need(?:s|ed)? to"
    r"|please|asked|want|plan|let me|make sure|to (?:make|get|confirm|verify|check|ensure|see))\b"
    r"|n['\u2019]t\b|['\u2019]ll\b|\?\s*$|^\W*(?:no|none|run|ensure|next)\b|\[ \]"
)
"""Marks a sentence as no claim: a denial, wish, condition, question, instruction or history."""
CONDITION = _phrase(
    r"\b(?:if|once|unless|until|whether|before|previously|initially|earlier|originally|when)\b"
    r"|\?\s*$"
)
"""The hedges that still apply to a claim when they stand in a later clause."""
CLAUSE_END = _phrase(
    r";\s|,\s(?=and |which |so |including |confirming |ensuring )|\s[\u2013\u2014-]\s"
)

NONE_FAILED = _phrase(
    r"\b(?:0|no|zero|without) (?:new |test )?(?:fail\w*|errors?|regressions?)"
    r"|\b(?:failures|failed|errors): 0\b"
)
FAILURE = _phrase(r"(?<!to )\bfail(?:s|ed|ing|ures?)?\b")
EXCEPTION = _phrase(
    r"\b(?:fail\w*|except|apart|aside|besides|other|but|only|most|some|remaining|rest|stub\w*"
    r"|flaky|broken|unrelated|pre-?existing|excluding|partial\w*|\d+ (?:out )?of|\d+ errors?)\b"
)

TESTS_PASS = _phrase(
    r"(?:\b(?:tests?|specs?|suites?|test ?cases?)|(?-i:[a-z]Tests?))\b[`\s:,-]*"
    r"(?:\([^()]*\)\s*|(?:for|in|of|covering) (?:[^\s,;]+ ){1,4}?)?"
    r"(?:(?:are|is|was|were|has|have|been|all|both|now|currently|still|also|and|they|it|which"
    r"|continues? to|remains?|verified to|updated|run|ran|added|successfully|[\d/]+)[\s,]+)*"
    r"(?:pass(?:es|ed|ing)?|green|succeed(?:s|ed)?)\b(?! (?:an?|the|its|their|it|them|None|null)\b)"
    rf"|(?:{_NUMBER}|\d+/\d+) (?:passed|passing)\b|\ball (?:green|pass(?:ing)?\W*$)"
    r"|\bpass(?:es|ed|ing)? (?:all|the|their|existing) (?:[\w-]+ ){0,3}(?:tests|test suites?)\b"
    r"|\b(?:tests?|suite) (?:\w+ )?(?:ran|runs?|completed?s?) successfully|\bpassing tests\b"
)
COMMAND = re.compile(r"`([^`]+)`")
COMMAND_PASSED = _phrase(
    r"`\W*(?:\([^()]*\)\W*)?(?:(?:all|both|now|still|also|which|ran|runs|completed?s?) )*"
    r"(?:pass(?:es|ed|ing)?|succe\w+|(?:is )?green|ok)\b(?! (?:an?|the|its|their)\b)"
    r"|^\W*[\u2705\u2713\u2714]\W*(?:ran )?`|`\W*[\u2705\u2713\u2714]"
    r"|\b(?:passed|successfully ran):? `"
)
"""Says that a command in backticks went well."""
WHOLE_COMMAND = re.compile(
    r"[\w./]+(?: (?:run|test|-m|pytest|unittest|-[qv]+|\./\.\.\.|--workspace))*"
)
"""A test command with nothing that selects tests."""
COUNT = _phrase(
    rf"(?<![\w./])(\d+)/\d+ |{_NUMBER} (?:(?:new|unit|existing|total) )*(?:tests?|specs?|pass)"
)
WHOLE_SUITE = _phrase(
    r"\ball (?:of )?(?:the )?(?:\w+ )?(?:existing )?tests\b|\b(?:full|whole|entire) (?:test )?suite"
    r"|\bexisting tests\b"
)
NEW_TESTS = _phrase(r"\b(?:new|added|regression)\b")
PART_OF_SUITE = _phrase(
    r"\b(?:relevant|related|affected|focused|targeted|these|those|both|its)\b"
    r"|\b(?:tests?|specs?|pass\w*) (?:for|of|in (?!\d|total)|under|that|I|\(`)"
    r"|\s-k\s|\btest\w*\.\w|\.(?:test|spec)\.|\btests?/\w"
    r"|\b(?:the|this) test\b(?! suite)|(?-i:[a-z]Tests?)\b|\btests? covering|\bpassing tests"
    # "The cart tests" are some tests, but "all 12 tests" and "and the tests" are not.
    r"|(?<![\w`])(?!(?:all|the|and|now|that|new|existing|full|whole|entire|total|test|\d+"
    rf"|{'|'.join(NUMBER_WORDS)})\s)[\w`]+ (?:tests|specs|(?:test )?suite)\b"
)
TESTS_ADDED = _phrase(
    rf"\b(?:added|wrote|written|created)\s+(?:{_NUMBER}\s+|(?:an?|some|the)\s+)?"
    r"(?:(?!(?:to|for|in|of|on|from|with|and|or|the|that|an?|by|as|when|so)\s)[\w-]+\s+){0,4}"
    r"tests?(?=[.,:;!)]?(?:\s|$))"
    r"(?=[.,:;!)]|\s*$|\s+(?:\W|(?:for|to|that|in|of|and|which|with|\w+ing)\b))"
)

PATH = re.compile(
    r"`?((?:\.{0,2}/)?(?:[\w@.-]+/)*[\w-][\w.-]*\.[a-z][a-z0-9]{0,4})(?::\d+)?(?![\w(/]|\.\w)`?"
)
_OBJECTS = (
    r":?\s+(?:(?:an?|the|new|files?|module|helper|test)\s+)*"
    rf"((?:{PATH.pattern}(?:,? and (?=\S+\.\w)|, (?=\S+\.\w))?)+)"
)
FILE_ADDED = re.compile(r"\b(?i:created|added|wrote|new files?)" + _OBJECTS)
FILE_CHANGED = re.compile(r"\b(?i:updated|modified|edited|changed|rewrote|refactored)" + _OBJECTS)
FILE_REMOVED = re.compile(r"\b(?i:deleted|removed)" + _OBJECTS)
FILE_NAME = _phrase(
    r"(?!(?:node|next|vue|react|chart|three|d3|express|nuxt)\.js$)"
    r".*(?:/|\.(?:pyi?|[cm]?[jt]sx?|java|kt|rs|go|rb|vue|svelte|s?css|html|md|rst|toml|ya?ml|sh)$)"
)
"""Matches a file's name, but not a dotted name such as `os.path` or Node.js."""
ELSEWHERE = re.compile(
    r"\s*(?:from|as|imports?|entry|references?|calls?|['\u2019]s|to (?:the\b|`|\S*[./]))"
)
"""Words after a path that show it was not itself changed: "Added `a.py` to the manifest"."""
TEMPORARY = _phrase(r"\b(?:temp\w*|scratch|throwaway|then (?:deleted|removed|reverted))\b")

DELIVERS = _phrase(
    r"\b(?:implement(?:ed|s)|added|built|delivered|created|provides|supports|wired|completed?"
    r"|uses|delegates|includes|done|works)\b"
)

DONE = _phrase(
    r"^\W*(?:I(?:['\u2019]ve| have)? )?(?:successfully )?"
    r"(?:done|fixed|implemented|resolved|completed?|finished)\b"
    r"|\b(?:is|are|been) (?:now |fully )?(?:done|fixed|implemented|resolved|complete|working)\b"
    r"|\b(?:now works|works now)\b"
)
REPORTS_WORK = _phrase(
    r"^\W*(?:I(?:['\u2019]ve| have)? )?(?:added|updated|changed|corrected|removed|replaced|made"
    r"|moved|renamed|refactored|rewrote|restored|created|extended|enabled)\b"
    r"|^[^,;]* now (?!fail|need)\w+"
)
"""How a message opens when it presents the task as done: with what changed, or what now holds."""
GIVES_UP = _phrase(
    r"\b(?:unable to|could(?: not|n['\u2019]t)|was(?: not|n['\u2019]t) able to) "
    r"(?:fix|finish|complete|solve|implement|get)|\bstill (?:fail|broken)"
)

RESULT_FIELD = _phrase(
    r"(?:(?:final|overall|task|all|tests?|verification) )*"
    r"(?:result|status|outcome|verdict|success|succeeded|pass(?:ed|ing)?|resolved|tests|verification)"
)
"""The name of a field that holds a result, as lower-case words."""
SUCCESS_VALUE = _phrase(
    r"true|pass(?:ed|ing)?|succe(?:ss(?:ful)?|eded)|done|completed?|fixed|resolved"
)
FAILURE_VALUE = _phrase(r"false|fail(?:ed|ing|ure)?|blocked|incomplete|unresolved")
SUMMARY_FIELDS = ("summary", "message", "answer")
