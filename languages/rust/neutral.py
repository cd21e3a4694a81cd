"""Rust's neutral values, with a second value where a type has an obvious one."""

import re

from tree_sitter import Node

from ..syntax import text

_INTEGERS = "i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize"
_COLLECTIONS = "Vec VecDeque HashMap HashSet BTreeMap BTreeSet BinaryHeap PathBuf Duration Cow"
_WRAPPERS = ("Box", "Rc", "Arc")

ANY = "Default::default()"
"""For a type of which nothing is known. It compiles only where the type has a default."""

SCALARS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(_INTEGERS.split(), ("0", "1")),
    **dict.fromkeys(("f32", "f64"), ("0.0", "1.0")),
    "bool": ("false", "true"),
    "char": ("' '", "'A'"),
    "&str": ('""', '"A"'),
    "String": ("String::new()", 'String::from("A")'),
    "()": ("()",),
}
"""By the name of a type. Any other type prefers an argument of that type, unchanged."""

_TYPES: dict[str, tuple[str, ...]] = {
    **SCALARS,
    **dict.fromkeys(_COLLECTIONS.split(), (ANY,)),
    "Option": ("None",),
    "Ordering": ("0.cmp(&0)", "0.cmp(&1)"),
}


def name_of(kind: Node) -> str:
    """`Vec` for `std::vec::Vec<T>`, and `&str` for `&'a str`."""
    return re.sub(r"'\w+ |\w*::|<.*", "", text(kind), flags=re.DOTALL)


def values_of(kind: Node | None) -> tuple[str, ...]:
    """Return the neutral values of a type, or none if the type is unknown."""
    if kind is None:
        return ()
    name = name_of(kind)
    listed = kind.child_by_field_name("type_arguments")
    first = listed.named_children[0] if listed else None
    if name == "Result":
        return tuple(f"Ok({value})" for value in (values_of(first) if first else ("()",)))
    if name in _WRAPPERS:
        return tuple(f"{name}::new({value})" for value in values_of(first))
    if kind.type == "tuple_type":
        parts = [values_of(part) for part in kind.named_children]
        return (f"({''.join(f'{part[0]}, ' for part in parts).rstrip()})",) if all(parts) else ()
    if name.startswith("&[") and ";" not in name:
        return ("&[]",)
    return _TYPES.get(name, ())
