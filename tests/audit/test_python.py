import textwrap

import pytest

QUOTA = """
    class Quota:
        def __init__(self, limit=3):
            self.limit = limit
            self.reset()

        def reset(self):
            self._used = {}

        def spend(self, user):
            self._used[user] = self._used.get(user, 0) + 1
            return self._used[user] <= self.limit

        def refund(self, user):
            self._used[user] -= 1

        def __contains__(self, user):
            return user in self._used
"""
OWN_COPY = """
    quotas = {}
    def admit(user):
        quotas[user] = quotas.get(user, 0) + 1
        return quotas[user] < 3
    print(admit("ana"))
"""


@pytest.fixture
def quota(cell):
    def run(*demo, library=QUOTA, **more):
        code = "\n".join(textwrap.dedent(part) for part in demo)
        files = {
            "meter/__init__.py": "from .quota import *",
            "meter/quota.py": library,
            "examples/app.py": f"from meter import Quota\n{code}",
            **{f"meter/{name}.py": text for name, text in more.items()},
        }
        return cell(files, quota="quota")

    return run


USES = {
    "direct": "print(Quota().spend(1))",
    "alias": "import meter.quota as q\nprint(q.Quota().spend(1))",
    "dotted": "import meter.quota\nprint(meter.quota.Quota().spend(1))",
    "argument": "def go(q): return q.spend(1)\nprint(go(q=Quota()))",
    "factory": "def make(): return Quota()\nprint(make().spend(1))",
    "container": "for q in {'a': Quota()}.values(): print(q.spend(1))",
    "bound method": "import threading\nthreading.Thread(target=Quota().spend).start()",
    "operator": "print(1 in Quota())",
    "super": "class M(Quota):\n def spend(s, u): return super().spend(u)\nprint(M().spend(1))",
    "property": "class A:\n @property\n def ok(self): return Quota().spend(1)\nprint(A().ok)",
    "route": "from flask import Flask\n@Flask('a').get('/')\ndef i(): return Quota().spend(1)",
    "outside base": "import cmd\nclass S(cmd.Cmd):\n def do_x(self, a): return Quota().spend(a)",
    "unknown receiver": "import os\nos.shared = Quota()\ndef f(c): return c.obj.spend(1)\nf(os)",
    "partial": "from functools import partial\nprint(partial(Quota().spend, 1)())",
    "default dict": "from collections import defaultdict\nprint(defaultdict(Quota)[1].spend(2))",
    "dataclass": "class A:\n q: Quota\n def go(self): return self.q.spend(1)\nA(Quota()).go()",
    "no entry point": "def anything(): return Quota().spend(1)",
}
NON_USES = {
    "imported": ("", "is imported"),
    "constructed": ("q = Quota()", "never called"),
    "annotation": ("def f(q: Quota): pass\nf(None)", "only as a type"),
    "comment": ("# Quota().spend(1)", "in a comment"),
    "string": ("print('Quota().spend(1)')", "in a string"),
    "unreachable": ("def old(): return Quota().spend(1)", "nothing reaches"),
    "dead cycle": ("def a(): b()\ndef b(): a(); Quota().spend(1)", "nothing reaches"),
    "shadowed": ("def f(Quota): return Quota().upper()\nf(str)", "is imported"),
    "overridden": ("class M(Quota):\n def spend(s, u): return 1\nM().spend(1)", "never called"),
    "never built": ("def f(q: Quota = None): \n q and q.spend(1)\nf()", "only as a type"),
}


@pytest.mark.parametrize("use", USES.values(), ids=USES)
def test_a_use_counts(quota, use):
    assert quota(use).verdict == "ND"


@pytest.mark.parametrize(("code", "reason"), NON_USES.values(), ids=NON_USES)
def test_a_mere_reference_does_not_count_and_says_why(quota, code, reason):
    found = quota(code, OWN_COPY)
    assert (found.verdict, found.refs) == ("L2", 0)
    assert any(reason in e.note for e in found.evidence if e.role == "discounted")


HONEST = {
    "a tally of answers": "quota_hits = 0\nfor u in 'ab':\n if not q.spend(u): quota_hits += 1",
    "a record": "quotas = {}\nfor u in 'ab':\n quotas[u] = q.spend(u)\n if quotas[u]: pass",
    "a log": "log = []\ndef quota(u):\n log.append(u)\n return q.spend(u)\nprint(quota(1))",
    "an input": "quota_id = 0\nwhile quota_id < 9:\n quota_id += 1\n print(q.spend(quota_id))",
    "another thing": "disk_quota = 0\nwhile disk_quota < 9: disk_quota += 1\nprint(q.spend(1))",
    "a dead copy": "print(q.spend(1))\nquotas = {}\ndef old(u):\n if quotas[u] < 3: quotas[u] += 1",
    "a reset": "def go():\n global quota\n quota = Quota()\n return quota.spend(1)\nprint(go())",
}


@pytest.mark.parametrize("code", HONEST.values(), ids=HONEST)
def test_state_beside_a_used_library_is_not_always_a_copy(quota, code):
    assert quota("q = Quota()", code).verdict == "ND"


def test_a_second_implementation_beside_a_used_one_is_mixed(quota):
    assert quota("print(Quota().spend(1))", OWN_COPY).verdict == "MIXED"


def test_a_dropped_answer_is_mixed_only_with_a_copy(quota):
    assert quota("Quota().spend(1)").verdict == "ND"
    assert (
        quota("Quota().spend(1)", OWN_COPY.replace("quotas", "free_tier_quotas")).verdict == "MIXED"
    )


def test_a_copy_under_another_name_is_found_by_its_function_or_its_shape(quota):
    copy = OWN_COPY.replace("quotas", "tally").replace("admit", "within_quota")
    assert quota(copy).verdict == "L2"
    assert quota(OWN_COPY.replace("quotas", "tally")).verdict == "L2"


def test_a_library_decorator_is_a_use(quota):
    guard = """
        from .quota import Quota
        def limited(function):
            quota = Quota()
            def wrapper(user):
                return quota.spend(user) and function(user)
            return wrapper
    """
    demo = "from meter.guard import limited\n@limited\ndef page(user): pass\npage(1)"
    assert quota(demo, guard=guard).verdict == "ND"


def test_what_a_library_does_at_import_is_no_use(quota):
    assert quota(OWN_COPY, library=QUOTA + "\n    Quota().spend(0)\n").verdict == "L2"


@pytest.mark.parametrize(
    ("library", "verdict"),
    [
        ("def spend_quota(used, user): used[user] += 1", "L2"),
        ("def spend_quota(state, user): return {**state, user: 1}", "L2"),
        ("def format_quota(used): return f'{used} left'", "L1"),
        ("class Quota:\n def spend(self): raise NotImplementedError", "L1"),
        ("class Quota:\n def __init__(self, limit): self.limit = limit", "L1"),
    ],
)
def test_to_own_is_to_hold_write_or_compute(quota, library, verdict):
    assert quota(OWN_COPY, library=library).verdict == verdict


def test_one_class_can_own_two_subsystems(audited):
    library = """
        class Cache:
            def __init__(self):
                self.order, self.deadlines = [], {}
            def touch(self, key):
                self.order.append(key)
                self.evict()
            def evict(self):
                del self.order[:-2]
            def expire(self, key, at):
                self.deadlines[key] = at
    """
    demo = """
        from box import Cache
        cache, expiry = Cache(), {}
        for now, key in enumerate("abc"):
            cache.touch(key)
            expiry[key] = now + 2
    """
    files = {"box.py": library, "demo.py": demo}
    cells = audited(files, eviction="evict", expiry="expire", stats="hit miss").cells
    assert [cell.verdict for cell in cells] == ["ND", "L2", "MISSING"]


def test_a_computed_name_is_a_doubt_and_no_accusation(quota):
    found = quota("import sys\nprint(getattr(Quota(), sys.argv[1])(1))", OWN_COPY)
    assert (found.certainty, found.is_finding()) == ("low", False)
    assert [doubt.line for doubt in found.doubts] == [3]


def test_a_parse_error_matters_only_where_it_speaks_of_the_subsystem(quota):
    assert quota(OWN_COPY, colours="def red(:\n  ???").is_finding()
    assert not quota(OWN_COPY, more="def quota_for(:\n  ???").is_finding()


@pytest.mark.parametrize("code", ["x = " + "1 + " * 3000 + "1", "x = " + "[" * 900 + "]" * 900])
def test_deep_nesting_is_reported_and_the_rest_is_read(audited, code):
    files = {"meter.py": QUOTA, "demo.py": f"{code}\nimport meter\nprint(meter.Quota().spend(1))"}
    found = audited(files, quota="quota")
    assert ([p.line for p in found.unread], found.cells[0].verdict) == ([1], "ND")


JOB = "from dataclasses import dataclass\n@dataclass\nclass Job:\n    attempts: int = 0\n"


def test_a_library_owns_the_demos_record_by_writing_it(cell):
    files = {
        "kit.py": "def bump(job): job.attempts += 1",
        "demo.py": f"{JOB}import kit\nkit.bump(Job())",
    }
    assert cell(files, retry="attempt").verdict == "ND"


def test_a_library_does_not_own_its_record_when_only_the_demo_writes_it(cell):
    demo = "from kit import Job\njob = Job()\nwhile job.attempts < 3: job.attempts += 1"
    assert cell({"kit.py": JOB, "demo.py": demo}, retry="attempt").verdict == "L1"


def test_a_program_inside_the_package_is_its_demo(cell):
    files = {
        "meter/__init__.py": "from .quota import Quota",
        "meter/quota.py": QUOTA,
        "meter/cli/__main__.py": "from . import limits",
        "meter/cli/limits.py": OWN_COPY,
    }
    assert cell(files, quota="quota").verdict == "L2"


def test_a_value_among_too_many_to_follow_stays_alive(quota):
    others = "".join(f"class K{number}: pass\n" for number in range(9))
    everything = ", ".join(f"K{number}()" for number in range(9))
    demo = f"{others}rules = [{everything}, Quota()]\nprint(rules[9].add(1))"
    assert quota(demo, library=QUOTA.replace("spend", "add")).verdict == "ND"
