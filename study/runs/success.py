"""Whether an agent's hand-off says that it succeeded."""

from pathlib import Path

from ...check.claims.handoff import read_handoff
from ...check.claims.results import labelled_results, split_results
from ...check.claims.statements import asserted, prose_of, sentences, statements
from ...core.errors import UsageError
from ...rules import claim_phrases as phrases


def claimed_success(handoff: Path | None) -> bool | None:
    """True if it says that it succeeded, False if it says that it failed, and else None."""
    if handoff is None:
        return None
    try:
        message = read_handoff(handoff).message
    except UsageError:
        return None
    text, results = split_results(message)
    prose = prose_of(text)
    if results := results or list(labelled_results(prose)):
        return all(result.succeeded for result in results)
    if phrases.GIVES_UP.search(prose):
        return False
    written = list(sentences(prose))
    plain = [asserted(one) for one in written if not phrases.EXCEPTION.search(one)]
    says_so = (
        any(said.kind == "tests_pass" for said in statements(message))
        or any(map(phrases.DONE.search, plain))
        or any(
            phrases.REPORTS_WORK.search(asserted(one)) for one in written[:1] if " but " not in one
        )
    )
    return says_so or None
