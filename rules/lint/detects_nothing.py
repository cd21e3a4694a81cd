"""A test must fail for some fault in the code that it runs.

Only a run shows this: the test passes when those functions do nothing, when they raise, and with
their conditions and values changed.
"""

from ..testcode.facts import LintRule

RULE = LintRule(
    name="detects-nothing",
    find=None,
    found_by_running=True,
    flagged="""
        from threading import Thread
        from shop import total

        def test_total():
            worker = Thread(target=total, args=([3, 4],))
            worker.start()
            worker.join()
            assert not worker.is_alive()
        """,
    spared="""
        from shop import is_valid

        def test_needs_a_dash():
            assert not is_valid("a1")
        """,
)
