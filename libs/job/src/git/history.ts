import { isInRepository } from './inspect';
import { commitAt, openRepository } from './repository';

const MAX_BYTES = 30_000;

/**
 * The latest commits that touch a project, or `path` in it, each with its message and files. It
 * shows no file's content, and is not redacted. `undefined` where there are no commits.
 */
export async function recentHistory(
  projectDir: string,
  { count = 15, path = '.' }: { count?: number; path?: string } = {},
): Promise<string | undefined> {
  if (!(await isInRepository(projectDir))) return undefined;
  const repository = await openRepository(projectDir);
  if (!(await commitAt(repository, 'HEAD'))) return undefined;
  const format = ['--format=%n%h %as %an%d%n%w(0,2,2)%B', '--name-status', '--relative'];
  const { text, cut } = await repository.git
    .with({ cwd: projectDir })
    .run(
      [
        'log',
        `--max-count=${count}`,
        '--no-show-signature',
        '--no-color',
        ...format,
        '--',
        path || '.',
      ],
      {
        maxBytes: MAX_BYTES,
      },
    );
  return text.trim().replace(/\n{3,}/g, '\n\n') + (cut ? '\n[Cut here.]' : '');
}
