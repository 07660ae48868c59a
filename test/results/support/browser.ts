import { execFileSync } from 'node:child_process';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';

/** Opens a file with no network. `trouble` gathers its errors, and whatever else it asks for. */
export async function openPage(file: string) {
  const browser = await chromium.launch({
    executablePath: execFileSync('bash', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim(),
    args: [
      '--disable-gpu',
      '--disable-quic',
      '--no-first-run',
      '--disable-background-networking',
      '--disable-component-update',
      '--disable-sync',
    ],
  });
  const page = await browser.newPage({ offline: true });
  page.setDefaultTimeout(0);
  const trouble: string[] = [];
  page.on('pageerror', (error) => trouble.push(error.message));
  page.on('console', (message) => message.type() === 'error' && trouble.push(message.text()));
  page.on('request', (request) => /^(file|blob):/.test(request.url()) || trouble.push(request.url()));
  await page.goto(pathToFileURL(file).href);
  return { page, trouble, close: () => browser.close() };
}
