"""Playwright, with the usual settings: a fixed port, and leave to reuse a server on it."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from deadload.core.errors import NotEvaluated
from deadload.core.project import open_project
from deadload.trial.lab import Lab
from deadload.trial.limits import Limits
from deadload.trial.runner import Trial
from deadload.trial.runners.node.network import has_private_networks
from harness import FIXTURES, write

pytestmark = pytest.mark.toolchain

FILES = {
    "package.json": '{"scripts": {"build": "mkdir dist && cp page.txt dist"}}',
    "page.txt": "one",
    "dist/page.txt": "one",
    "serve.js": """
        const page = require('node:fs').readFileSync(`${process.argv[2]}/page.txt`);
        require('node:http').createServer((_, out) => out.end(page)).listen(PORT, '127.0.0.1');
    """,
    "playwright.config.js": """
        module.exports = {
          retries: 3,
          projects: [{ name: 'desk' }],
          webServer: { command: 'node serve.js dist', port: PORT, reuseExistingServer: true },
        };
    """,
    "e2e/page.spec.js": """
        const { test, expect } = require('@playwright/test');
        test.describe('page', { tag: '@quick' }, () => {
          test('is served (1)', async ({ request }) => {
            expect(await (await request.get('/')).text()).toBe('one');
          });
          test('passes on a retry', ({}, { retry }) => expect(retry).toBe(1));
        });
        test('is shown', async ({ page }) => {
          await page.goto('/');
          await expect(page.locator('body')).toHaveText('one');
        });
    """,
}
SERVED = "e2e/page.spec.js::[desk] > page > is served (1)"
RETRIED = "e2e/page.spec.js::[desk] > page > passes on a retry"
SHOWN = "e2e/page.spec.js::[desk] > is shown"
EDITED = Trial({"page.txt": b"two"}, [SERVED])


class Unedited(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b"one")


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), Unedited) as server:
        yield server


@pytest.fixture
def lab(root, server):
    write(
        root, {path: text.replace("PORT", str(server.server_port)) for path, text in FILES.items()}
    )
    (root / "node_modules").symlink_to(FIXTURES / "node/node_modules")
    with Lab(open_project(root), jobs=2) as lab:
        yield lab


@pytest.mark.parametrize("network", ["private", "shared"])
def test_trials_at_once_each_get_their_own_build_and_server(lab, server, network, monkeypatch):
    monkeypatch.setenv("DEADLOAD_NETWORK", network)
    server.server_close()
    outcomes = {test: result.outcome for test, result in lab.baseline.results.items()}
    assert outcomes == {SERVED: "passed", RETRIED: "failed", SHOWN: "passed"}
    edited, unedited = lab.run_all([EDITED, Trial(tests=[SERVED])])
    assert (edited.ending, edited.tests("failed")) == ("finished", [SERVED])
    assert 'Received: "two"' in edited.results[SERVED].message
    assert unedited.green
    assert list(unedited.results) == [SERVED]


@pytest.mark.parametrize("network", ["private", "shared"])
def test_a_running_server_is_never_tested(lab, server, network, monkeypatch):
    monkeypatch.setenv("DEADLOAD_NETWORK", network)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    try:
        if network == "private" and has_private_networks():
            assert lab.run(EDITED, Limits(60)).tests("failed") == [SERVED]
        else:
            with pytest.raises(NotEvaluated, match="already running at http://localhost"):
                lab.run(EDITED, Limits(60))
    finally:
        server.shutdown()


def test_a_server_that_does_not_start_is_broken(lab):
    run = lab.run(Trial({"serve.js": b"throw new Error('no page')"}, [SERVED]), Limits(60))
    assert (run.ending, run.tests("missing")) == ("broken", [SERVED])
    assert "no page" in run.output


def test_the_playwright_package_is_enough(root):
    test = "require('playwright/test').test('adds', () => {});"
    write(root, {"package.json": '{"scripts": {"test": "playwright test"}}', "a.spec.js": test})
    (root / "node_modules/.bin").mkdir(parents=True)
    (root / "node_modules/playwright").symlink_to(FIXTURES / "node/node_modules/playwright")
    (root / "node_modules/.bin/playwright").symlink_to("../playwright/cli.js")
    with Lab(open_project(root), jobs=1) as lab:
        assert lab.baseline.tests("passed") == ["a.spec.js::adds"]
