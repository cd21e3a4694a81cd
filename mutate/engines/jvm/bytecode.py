"""Reads and writes the table of methods in a class file (chapter 4 of the JVM's specification)."""

import struct
from collections.abc import Callable
from dataclasses import dataclass, replace
from io import BytesIO
from typing import Self

_UTF8, _LONG, _DOUBLE = 1, 5, 6
_CONSTANT_BYTES = {
    **dict.fromkeys((7, 8, 16, 19, 20), 2),
    15: 3,
    **dict.fromkeys((3, 4, 9, 10, 11, 12, 17, 18), 4),
    **dict.fromkeys((_LONG, _DOUBLE), 8),
}


@dataclass(frozen=True, slots=True)
class Attribute:
    name: bytes
    name_index: int
    data: bytes


@dataclass(frozen=True, slots=True)
class Code:
    instructions: bytes
    """With the sizes of the frame, and the table of exception handlers."""
    attributes: tuple[Attribute, ...]


@dataclass(frozen=True, slots=True)
class Method:
    name: bytes
    descriptor: bytes
    header: bytes
    attributes: tuple[Attribute, ...]
    """The one named `Code` is written from `code`."""
    code: Code | None

    def with_lines(self, line_for: Callable[[int], int]) -> Self:
        def moved(table: Attribute) -> Attribute:
            if table.name != b"LineNumberTable":
                return table
            rows = struct.iter_unpack(">HH", table.data[2:])
            packed = (struct.pack(">HH", offset, line_for(line)) for offset, line in rows)
            return replace(table, data=table.data[:2] + b"".join(packed))

        if not self.code:
            return self
        attributes = tuple(map(moved, self.code.attributes))
        return replace(self, code=Code(self.code.instructions, attributes))

    def encode(self) -> bytes:
        if not self.code:
            return self.header + _encoded(self.attributes)
        code = self.code.instructions + _encoded(self.code.attributes)
        own = (replace(a, data=code) if a.name == b"Code" else a for a in self.attributes)
        return self.header + _encoded(tuple(own))


@dataclass(frozen=True, slots=True)
class ClassFile:
    before: bytes
    methods: tuple[Method, ...]
    after: bytes

    @classmethod
    def decode(cls, data: bytes) -> Self:
        reader = _Reader(data)
        reader.read(8)
        reader.constants()
        reader.read(6)
        reader.read(2 * reader.number())
        for _ in range(reader.number()):  # A field is laid out as a method is.
            reader.method()
        before = data[: reader.tell()]
        return cls(before, tuple(reader.method() for _ in range(reader.number())), reader.read())

    def encode(self) -> bytes:
        methods = b"".join(method.encode() for method in self.methods)
        return self.before + struct.pack(">H", len(self.methods)) + methods + self.after


class _Reader(BytesIO):
    def number(self, size: int = 2) -> int:
        return int.from_bytes(self.read(size), "big")

    def constants(self) -> None:
        self._texts: dict[int, bytes] = {}
        index, count = 1, self.number()
        while index < count:
            tag = self.number(1)
            self._texts[index] = self.read(self.number() if tag == _UTF8 else _CONSTANT_BYTES[tag])
            index += 2 if tag in (_LONG, _DOUBLE) else 1

    def method(self) -> Method:
        header = self.read(6)
        _, name, descriptor = struct.unpack(">HHH", header)
        attributes, code = self._attributes(self), None
        for data in (each.data for each in attributes if each.name == b"Code"):
            inner = _Reader(data)
            inner.read(4)
            inner.read(inner.number(4))
            inner.read(8 * inner.number())
            code = Code(data[: inner.tell()], self._attributes(inner))
        return Method(self._texts[name], self._texts[descriptor], header, attributes, code)

    def _attributes(self, source: "_Reader") -> tuple[Attribute, ...]:
        indexes = (source.number() for _ in range(source.number()))
        return tuple(Attribute(self._texts[i], i, source.read(source.number(4))) for i in indexes)


def _encoded(attributes: tuple[Attribute, ...]) -> bytes:
    parts = (struct.pack(">HI", each.name_index, len(each.data)) + each.data for each in attributes)
    return struct.pack(">H", len(attributes)) + b"".join(parts)
