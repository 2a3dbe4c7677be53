import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { CACHE } from './cache.js';
import { must } from './run.js';

const VERSION = '24.0.0';
const IN_PACKAGE = 'package/generated/api.github.com.json';

export const GITHUB_DESCRIPTION = join(CACHE, `api.github.com-${VERSION}.json`);

/** Takes one file from @octokit/openapi, which as a dependency would unpack to 400 MB. */
export function fetchGitHubDescription() {
  if (existsSync(GITHUB_DESCRIPTION)) return;
  console.error("Fetching GitHub's API description…");
  mkdirSync(CACHE, { recursive: true });
  const dir = mkdtempSync(join(CACHE, 'unpacking-'));
  must('npm', ['pack', '--silent', '--pack-destination', dir, `@octokit/openapi@${VERSION}`]);
  must('tar', ['-xzf', `octokit-openapi-${VERSION}.tgz`, IN_PACKAGE], { cwd: dir });
  renameSync(join(dir, IN_PACKAGE), GITHUB_DESCRIPTION);
  rmSync(dir, { recursive: true });
}
