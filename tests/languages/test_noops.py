import pytest

from deadload.core.source import Source
from deadload.project.functions import functions


def returned(path, code):
    (function,) = functions(Source(path, code.encode()))
    values = [edit.replacement.partition("return")[2].strip(" ;}") for edit in function.noops]
    return function.name, function.kind, values


@pytest.mark.parametrize(
    ("path", "code", "expected"),
    [
        ("a.go", "func f(n int) (int, error) {}", ("f", "function", ["0, nil", "1, nil"])),
        ("a.go", "func (l *Lot) With(n int) *Lot {}", ("Lot.With", "method", ["l"])),
        ("a.go", "func f(_ []A, all []A) []A {}", ("f", "function", ["all"])),
        ("a.go", "func f(all ...A) A {}", ("f", "function", ["*new(A)"])),
        ("a.go", "func NewLot() *Lot {}", ("NewLot", "constructor", ["nil"])),
        ("a.rs", "fn f() -> io::Result<bool> {}", ("f", "function", ["Ok(false)", "Ok(true)"])),
        ("a.rs", "fn f<'a>(s: &'a str) -> &'a str {}", ("f", "function", ['""', '"A"'])),
        ("a.rs", "fn f(all: Vec<A>) -> Vec<A> {}", ("f", "function", ["all"])),
        ("a.rs", "fn f() -> (u8, Option<A>) {}", ("f", "function", ["(0, None,)"])),
        ("a.rs", "impl<T> A<T> { fn f(mut self) -> Self {} }", ("A.f", "method", ["self"])),
        ("a.rs", "impl A { fn f(&mut self) -> &mut A {} }", ("A.f", "method", ["self"])),
        ("a.rs", "impl A { fn new() -> A {} }", ("A.new", "constructor", ["Default::default()"])),
        ("a.rs", "fn f() {} #[cfg(test)] mod t { fn g() {} }", ("f", "function", [""])),
        ("A.java", "class A { Long f() {} }", ("A.f", "method", ["0L", "1L"])),
        ("A.java", "class A<T> { A<T> f() {} }", ("A.f", "method", ["this"])),
        ("A.java", "class A { static A f() {} }", ("A.f", "method", ["null"])),
        ("A.java", "class A { Set<B> f() {} }", ("A.f", "method", ["new java.util.HashSet<>()"])),
        ("A.java", "class A { byte[] f() {} }", ("A.f", "method", ["new byte[0]"])),
    ],
)
def test_a_noop_follows_the_return_type(path, code, expected):
    assert returned(path, "package p\n" * path.endswith(".go") + code) == expected


def test_a_constructor_raises_after_its_call_of_super():
    source = Source("A.java", b"class A { A() { super(1); g(); } }")
    assert "super(1); if (true) throw" in source.edited([functions(source)[0].raising]).text
