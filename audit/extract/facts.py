"""The audit's intermediate representation, which is the same for every language.

A file is a set of symbols and a flat list of steps. Order and control flow are dropped, but each
step records the conditions that guard it and the loop around it. A large project has millions of
these objects, so they are structs that compare by identity. After extraction only the points-to
analysis changes them, in `Symbol.holds` and `Symbol.readers`. Positions are byte offsets into
`Source.data`.
"""

from collections.abc import Iterator, Sequence
from enum import Enum, auto

from msgspec import Struct, field


class FastEnum(Enum):
    __hash__ = object.__hash__  # `Enum.__hash__` is written in Python, and is much slower.


class Kind(FastEnum):
    MODULE = auto()
    CLASS = auto()
    INSTANCE = auto()
    """The one abstract object that represents all instances of its parent class."""
    OBJECT = auto()
    FUNCTION = auto()
    VARIABLE = auto()
    PARAMETER = auto()
    FIELD = auto()


class Trait(FastEnum):
    CONSTRUCTOR = auto()
    GETTER = auto()
    SETTER = auto()
    ANONYMOUS = auto()
    DECORATED = auto()
    """Passed to a decorator, which may register it to be called."""
    VIEW = auto()
    """The template and host bindings of a component, as one method."""
    STATE = auto()
    """Declared as state, like a signal."""
    REST = auto()
    """A parameter that takes all other arguments."""
    PROTOCOL = auto()
    """A structural type: any class with the same methods implements it."""
    ITERATES = auto()
    """A callback that is the body of a loop, as `forEach` takes one."""


class Symbol(Struct, eq=False):
    """A declared thing. It serves as a location that holds values, as a value, or as both."""

    name: str
    kind: Kind
    file: str
    start: int
    end: int
    parent: "Symbol | None"
    traits: tuple[Trait, ...] = ()
    members: "dict[str, Symbol]" = field(default_factory=dict)
    parameters: "Sequence[Symbol]" = ()
    receiver: "Symbol | None" = None
    """A method's `self` or `this`."""
    instance: "Symbol | None" = None
    bases: "Symbol | None" = None
    """A synthetic variable that holds a class's bases, an object's spreads or `module.exports`."""
    defines: "Symbol | None" = None
    """The function or class that a variable or field was declared as."""
    imports: "Imported | None" = None
    sets: "Symbol | None" = None
    """The state of which this variable is the setter."""
    doc: str = ""
    holds: "Sequence[Symbol]" = ()
    """The points-to set: what this variable or field may hold, or this function may return."""
    readers: "dict[FlowStep, None] | None" = None
    """The steps that read it, as found by the points-to analysis."""

    def __repr__(self) -> str:
        return f"<{self.kind.name.lower()} {self.file}:{self.qualified_name}>"

    def lineage(self) -> "Iterator[Symbol]":
        """The symbol and those that enclose it, innermost first, without the module."""
        symbol = self
        while symbol.parent:
            yield symbol
            symbol = symbol.parent

    @property
    def outermost(self) -> "Symbol":
        """The top-level definition that this symbol is, or lies in. A module gives itself."""
        top = self
        while (parent := top.parent) and parent.parent:
            top = parent
        return top

    @property
    def qualified_name(self) -> str:
        names = [s.name for s in self.lineage() if s.name and Trait.ANONYMOUS not in s.traits]
        return ".".join(reversed(names)) or "<module>"


class Name(Struct, eq=False):
    name: str
    at: int
    symbol: Symbol | None = None
    """None for a name that the file does not bind: a built-in, or one from a star import."""


class Member(Struct, eq=False):
    owner: "Expression"
    """Its node in the call graph: its function, or the variable or class that it initialises."""
    name: str
    at: int


class Index(Struct, eq=False):
    owner: "Expression"
    key: "Expression"
    at: int


class CallExpr(Struct, eq=False):
    callee: "Expression"
    arguments: "Sequence[Expression]"
    at: int
    keywords: "Sequence[tuple[str, Expression]]" = ()
    constructs: bool = False
    renders: bool = False
    """Whether it is an element in markup, which a framework turns into a call."""

    def all_arguments(self) -> "list[Expression]":
        return [*self.arguments, *(value for _, value in self.keywords)]


class Definition(Struct, eq=False):
    """A function, class or object literal. `parts` are the values of an object's members."""

    symbol: Symbol
    parts: "Sequence[tuple[str, Expression]]" = ()


class Imported(Struct, eq=False):
    module: str
    name: str | None
    """None for the module itself."""
    file: str
    at: int


class Typed(Struct, eq=False):
    """An instance of a class that an annotation names. An injected one is also constructed."""

    annotation: "Expression"
    injected: bool = False


class Selected(Struct, eq=False):
    """The components, directives or pipes whose selectors match an element of a template."""

    element: str
    attributes: frozenset[str]
    at: int


class Constant(Struct, eq=False):
    text: str = ""
    """Empty for anything but a string."""


class Form(FastEnum):
    CHOICE = auto()
    """A conditional expression. The first part is the condition."""
    EITHER = auto()
    """The value of any one of the parts, as in `a or b`."""
    COLLECTION = auto()
    MAPPING = auto()
    SPREAD = auto()
    ARITHMETIC = auto()
    COMPARISON = auto()
    TEXT = auto()
    MARKUP = auto()


class Compound(Struct, eq=False):
    form: Form
    parts: "Sequence[Expression]"
    operator: str = ""


Expression = (
    Name
    | Member
    | Index
    | CallExpr
    | Definition
    | Imported
    | Typed
    | Selected
    | Constant
    | Compound
)
NOTHING = Constant()
"""An expression with no value of interest, such as a number."""
NOWHERE = Symbol("", Kind.MODULE, "", 0, 0, None)
"""A placeholder symbol that belongs to no file."""


class Action(FastEnum):
    DECLARE = auto()
    ASSIGN = auto()
    UPDATE = auto()
    DELETE = auto()
    DROP = auto()
    """Evaluates a value and discards it."""
    TEST = auto()
    """Evaluates a value that is used but not stored, such as a condition."""
    RETURN = auto()


class BranchGuard(Struct, eq=False):
    """A condition that controls a step. `passed` is false in an else and after an early exit."""

    test: "FlowStep"
    passed: bool
    outer: "BranchGuard | None"


class FlowStep(Struct, eq=False):
    """One simple statement: it evaluates `value`, and may store it in `target`."""

    action: Action
    target: Expression | None
    value: Expression
    scope: Symbol
    """The function or module that it is written in."""
    owner: Symbol
    """What runs it: its function, or the variable, field or class that it initialises."""
    file: str
    at: int
    guard: BranchGuard | None = None
    loop: int | None = None
    """Where the innermost loop around it starts."""
    operator: str = ""
    """The operator of an update, such as `+=` or `--`."""

    def expressions(self) -> list[Expression]:
        """Every subexpression of the value and of the target."""
        return walk(self.value) + (walk(self.target) if self.target else [])


class FileFacts(Struct, eq=False):
    module: Symbol
    symbols: list[Symbol] = field(default_factory=list)
    """Its functions, classes and object literals."""
    steps: list[FlowStep] = field(default_factory=list)
    exports: dict[str, Symbol] = field(default_factory=dict)
    public: list[str] | None = None
    """The names that a star import takes, where the file lists them."""
    stars: list[Imported] = field(default_factory=list)
    imports: list[Imported] = field(default_factory=list)
    selectors: list[tuple[str, Symbol]] = field(default_factory=list)
    """Each selector with the method that it applies. A pipe's is `|` and its name."""
    gaps: list[tuple[str, int, int]] = field(default_factory=list)
    """The file, start and end of each piece that could not be read or parsed."""


def children(expression: Expression) -> Sequence[Expression]:
    if type(expression) is Member:
        return (expression.owner,)
    if type(expression) is CallExpr:
        keywords = [value for _, value in expression.keywords] if expression.keywords else ()
        return (expression.callee, *expression.arguments, *keywords)
    if type(expression) is Compound:
        return expression.parts
    if type(expression) is Index:
        return (expression.owner, expression.key)
    if type(expression) is Definition:
        return [value for _, value in expression.parts]
    return ()


def walk(expression: Expression) -> list[Expression]:
    """An expression and all its subexpressions, without the bodies of functions."""
    found = [expression]
    for part in found:
        if type(part) is Member:
            found.append(part.owner)
        elif type(part) is not Name and part is not NOTHING:
            found += children(part)
    return found


def last_name(expression: Expression) -> str:
    """`c` for each of `c`, `a.b.c` and `a.b.c(d)`."""
    while type(expression) is CallExpr:
        expression = expression.callee
    return expression.name if type(expression) is Member or type(expression) is Name else ""
