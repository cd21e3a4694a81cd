"""Changes to Python and JavaScript that keep their meaning. Each takes a source and a Random."""

import ast
from itertools import groupby

from deadload.core.source import Edit, Source
from deadload.languages.syntax import descendants, parse, text

FUNCTIONS = ("function_definition", "function_declaration", "method_definition")


def rewritten(source, chance):
    for rewrite in (renamed, reordered, reformatted):
        source = rewrite(source, chance)
    return source


def renamed(source, chance):
    """Variables that are set once, to no container. The name of state is evidence, so it stays."""
    edits = {}
    for function in (n for n in descendants(parse(source)) if n.type in FUNCTIONS):
        nodes = list(descendants(function))
        if any(node.type in FUNCTIONS for node in nodes[1:]):
            continue
        code = text(function)
        for node in nodes:
            if node.type not in ("assignment", "variable_declarator"):
                continue
            target, value = node.named_children[0], node.named_children[-1]
            name = text(target)
            uses = [n for n in nodes if text(n) == name and not n.named_child_count]
            plain = all(
                n.type == "identifier" and n.parent.type != "keyword_argument" for n in uses
            )
            plain = plain and f".{name}" not in code and "global" not in code
            if target.type == "identifier" and plain and value.type.startswith(("call", "new")):
                fresh = f"v{chance.randrange(10**6)}"
                edits |= {n.start_byte: Edit(n.start_byte, n.end_byte, fresh) for n in uses}
    return source.edited(edits.values())


def reordered(source, chance):
    edits = []
    for parent in descendants(parse(source)):
        for movable, group in groupby(parent.named_children, key=is_plain_function):
            run = list(group)
            if movable and not any(e.start <= parent.start_byte < e.end for e in edits):
                others = chance.sample(run, len(run))
                pairs = zip(run, others, strict=True)
                edits += [Edit(a.start_byte, a.end_byte, text(b)) for a, b in pairs]
    return source.edited(edits)


def is_plain_function(node):
    before = node.prev_named_sibling
    return node.type in FUNCTIONS and not (before and before.type == "decorator")


def reformatted(source, chance):
    if source.path.endswith(".py"):
        code = ast.unparse(ast.parse(source.text))
        return Source(source.path, code.replace("\n", chance.choice(["\n", "\r\n"])).encode())
    lists = (n for n in descendants(parse(source)) if n.type in ("arguments", "statement_block"))
    gaps = ["\n", " /* é */ ", "\n// note\n"]
    return source.edited(
        Edit(n.start_byte + 1, n.start_byte + 1, chance.choice(gaps)) for n in lists
    )
