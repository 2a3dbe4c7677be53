import { hasGitea, INSTALL_GITEA } from '../../setup/gitea.js';
import { declare } from '../system';
import type { ForgeOptions, TestForge } from './driver';
import { startFakeGitHub } from './fake-github';
import { startGitea } from './gitea';

export { type ForgeOptions, PASSWORD as FORGE_PASSWORD, type TestForge } from './driver';
export { startFakeGitHub, startGitea };

export function testWithGitea(name: string, body: () => unknown, timeoutMs?: number): void {
  declare(hasGitea(), `Gitea: ${INSTALL_GITEA}`, name, body, timeoutMs);
}

/** Declares the same test twice: on the fake GitHub, and on a real Gitea. */
export function testOnForges(
  name: string,
  body: (forge: TestForge) => unknown,
  { timeoutMs, ...options }: ForgeOptions & { timeoutMs?: number } = {},
): void {
  declare(
    true,
    '',
    `on GitHub, ${name}`,
    async () => body(await startFakeGitHub(options)),
    timeoutMs,
  );
  testWithGitea(`on Gitea, ${name}`, async () => body(await startGitea(options)), timeoutMs);
}
