"""The global names and well-known modules through which no test can reach the project."""

from ..language import PlainNames

_GLOBALS = """
    describe it test suite context specify before after beforeEach afterEach beforeAll afterAll
    expect assert jest vi sinon jasmine console Array ArrayBuffer BigInt Boolean Buffer DataView
    Date Error Float32Array Float64Array Infinity Int32Array Intl JSON Map Math NaN Number Object
    Promise Proxy RangeError Reflect RegExp Set String Symbol SyntaxError TextDecoder TextEncoder
    TypeError URL URLSearchParams Uint8Array WeakMap WeakSet AbortController atob btoa
    clearInterval clearTimeout decodeURIComponent encodeURIComponent isFinite isNaN parseFloat
    parseInt performance setImmediate setInterval setTimeout structuredClone arguments super
    Function process document localStorage Event CustomEvent KeyboardEvent MouseEvent Blob File
    FormData
"""
_MODULES = """
    test assert assert/strict vitest @jest/globals mocha chai sinon fast-check crypto events
    bun:test fs fs/promises os perf_hooks uuid lodash date-fns path url util react zod
    @testing-library/react @testing-library/user-event @testing-library/jest-dom
    @testing-library/jest-dom/vitest
"""

PLAIN_NAMES = PlainNames(builtins=frozenset(_GLOBALS.split()), modules=frozenset(_MODULES.split()))
