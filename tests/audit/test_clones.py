"""With no subsystem named, what is too little to make a demo's state a clone of a unit."""

import pytest


@pytest.fixture
def verdict(audited):
    def run(unit, demo):
        library = f"""
            export class {unit} {{
              bones = [];
              attach(bone) {{ this.bones.push(bone); return this; }}
            }}
        """
        (cell,) = audited({"lib/index.js": library, "demo/main.js": demo}).cells
        return cell.verdict

    return run


@pytest.mark.parametrize(("use", "expected"), [("new Rig().attach(1);", "ND"), ("", "L2")])
def test_naming_a_unit_is_a_sign_only_where_it_is_not_used(verdict, use, expected):
    demo = f"""
        import {{ Rig }} from '../lib';
        const bones = [];
        window.onclick = (bone) => {{ if (!bones.includes(bone)) bones.push(bone); {use} }};
    """
    assert verdict("Rig", demo) == expected


@pytest.mark.parametrize(("unit", "expected"), [("Workgroup", "UNUSED"), ("Group", "L2")])
def test_a_part_of_a_word_of_its_name_is_no_sign(verdict, unit, expected):
    demo = """
        const groups = [];
        function group(one) { if (!groups.includes(one)) groups.push(one); }
        window.onclick = group;
    """
    assert verdict(unit, demo) == expected


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("groups.push(one);", "UNUSED"),
        ("if (!groups.includes(one)) groups.push(one);", "UNUSED"),
        ("if (!groups.includes(one)) groups.push(one); else refuse(one);", "L2"),
        ("if (groups.includes(one)) continue; groups.push(one); admit(one);", "L2"),
        ("if (!groups.includes(one)) groups.push(one); show(groups.length);", "UNUSED"),
        ("if (!groups.includes(one)) groups.push(one); else groups.pop();", "L2"),
        ("if (!groups.includes(one)) groups.push(one); // As Group does.", "L2"),
    ],
)
def test_a_list_that_a_loop_only_fills_is_no_clone(verdict, body, expected):
    demo = f"""
        function readGroups(given) {{
          const groups = [];
          for (const one of given) {{
            {body}
          }}
          return groups;
        }}
        console.log(readGroups(process.argv));
    """
    assert verdict("Group", demo) == expected


@pytest.mark.parametrize(("shown", "expected"), [("groups.length", "L2"), ("one", "UNUSED")])
def test_a_loop_that_draws_on_its_list_and_gives_no_answer_keeps_state(verdict, shown, expected):
    demo = f"""
        function readGroups(given) {{
          const groups = [];
          for (const one of given) {{ if (!groups.includes(one)) groups.push(one); show({shown}); }}
          return 0;
        }}
        readGroups(process.argv);
    """
    assert verdict("Group", demo) == expected
