// Uses a report as a reviewer with a keyboard would, and prints what happened.
const { chromium } = require('../../fixtures/node/node_modules/@playwright/test');

async function browse(executablePath, url) {
  const args = ['--disable-background-networking', '--disable-component-update'];
  const browser = await chromium.launch({ executablePath, args });
  const page = await browser.newPage();
  const seen = { trouble: [] };
  page.on('console', (message) => seen.trouble.push(message.text()));
  page.on('pageerror', (error) => seen.trouble.push(error.message));
  page.on('dialog', (dialog) => seen.trouble.push('dialog') && dialog.dismiss());
  page.on('request', (request) => request.url() === url || seen.trouble.push(request.url()));
  await page.goto(url, { timeout: 0 });

  for (const colorScheme of ['light', 'dark']) {
    await page.emulateMedia({ colorScheme });
    seen[colorScheme] = await page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  }
  seen.edges = await page.evaluate(() =>
    [...document.querySelectorAll('.picture path')].map((edge) => edge.classList[0]));

  const focused = () => page.evaluate(async () => {
    await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
    const { top, bottom } = document.activeElement.getBoundingClientRect();
    const inView = document.activeElement.checkVisibility() && top >= 0 && bottom <= innerHeight;
    return inView && document.activeElement.id;
  });
  const links = await page.evaluate(() => document.querySelectorAll('nav a').length);
  for (let tab = 0; tab <= links; tab++) await page.keyboard.press('Tab');
  seen.visited = [];
  for (const key of ['Enter', 'n', 'p', 'p']) {
    await page.keyboard.press(key);
    seen.visited.push(await focused());
  }
  seen.laidOut = await page.evaluate(() => [...document.querySelectorAll('.mutant')]
    .filter((mutant) => mutant.checkVisibility({ contentVisibilityAuto: true })).length);
  seen.mutants = await page.evaluate(() => document.querySelectorAll('.listing .mutant').length);

  const texts = (selector) => page.locator(selector).allTextContents();
  const chosen = async () => ({
    text: (await page.locator('.chosen').textContent()).trim(),
    code: await texts('.chosen .code > div'),
    tests: await texts('.chosen li'),
    mutants: await page.locator('.chosen .mutant').count(),
  });
  seen.tiles = await page.locator('.tiles button').count();
  seen.first = await chosen();
  await page.click('.legend [value=changed]');
  seen.changed = await page.locator('.tiles button').count();
  await page.keyboard.press('Enter');
  for (const key of ['Tab', 'ArrowLeft', 'ArrowLeft', 'ArrowDown', 'Enter']) await page.keyboard.press(key);
  seen.zoomed = await page.locator('.tiles .function.dead').count();
  await page.keyboard.press('Enter');
  seen.second = await chosen();
  await page.keyboard.press('Escape');
  seen.back = await page.locator('.tiles .group').count();
  await browser.close();
  console.log(JSON.stringify(seen));
}

browse(...process.argv.slice(2));
