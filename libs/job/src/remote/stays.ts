import { homedir } from 'node:os';
import { join } from 'node:path';
import { some } from '@citadel/plain-text';
import { foldersOf } from '../checks/infer/programs';
import { venvBin } from '../checks/venv';
import { readSettings, type Repository, wordsOf } from '../git/repository';
import { findAddedSecrets } from '../git/secrets';
import type { CheckCall } from '../order/host';

type Call = Pick<CheckCall, 'request' | 'projectDir' | 'confinement'>;

/** Setup that makes a Python environment, so that the owner's is not lent. */
const MAKES_VENV = /\b(venv|virtualenv|uv (sync|run))\b(?![/\\])/;

/** Why a check would come out differently on another machine, or give it a secret. It ends a sentence. */
export async function whyItStays(
  call: Call,
  repository: Repository,
  redact: (text: string) => string,
): Promise<string | undefined> {
  const { request, projectDir, confinement: { localPorts = [] } = {} } = call;
  const commands = [...request.setup, ...request.checks];
  if (localPorts.length > 0) return 'the project has "localPorts"';
  if (commands.some((command) => redact(command) !== command)) return 'a command holds a secret';
  const path = ownersPathIn(commands, repository.root);
  if (path) return `a command uses ${path}`;
  const hasVenv = foldersOf(['', ...commands]).some((dir) => venvBin(join(projectDir, dir)));
  if (hasVenv && !commands.some((command) => MAKES_VENV.test(command)))
    return 'it uses your Python environment, which "setup" does not make';

  const filters = await filtersOf(repository, request.commit);
  if (filters.length > 0) return `its files need the git filter ${some(filters, 3)}`;
  if (!('base' in request)) return undefined;
  const change = { from: request.base, to: request.commit };
  const { files } = await findAddedSecrets(repository, change, redact);
  return files.length > 0 ? 'the result holds a secret' : undefined;
}

/** The first path in the commands that leads into the owner's checkout or home folder. */
function ownersPathIn(commands: string[], root: string): string | undefined {
  const words = commands.flatMap(wordsOf);
  const isIn = (dir: string) => (word: string) => `${word}/`.startsWith(`${dir}/`);
  // The checkout's path may have a space, and so be several words.
  return (
    [root, homedir(), '~', '$HOME', '${HOME}'].flatMap((dir) => words.filter(isIn(dir)))[0] ??
    (commands.some((command) => command.includes(`${root}/`)) ? root : undefined)
  );
}

/** The filters, such as LFS, that the commit's attributes name and that this machine would run. */
async function filtersOf({ git }: Repository, commit: string): Promise<string[]> {
  const set = await readSettings(git, String.raw`^filter\..*\.(smudge|process)$`);
  if (set.length === 0) return [];
  const search = ['grep', '-h', '--no-color', '--no-line-number', '-e', 'filter=', commit];
  const attributes = await git
    .with({ env: { GIT_LITERAL_PATHSPECS: '0' } })
    .line([...search, '--', ':(glob)**/.gitattributes'], { allow: [1] });
  const named = [...attributes.matchAll(/^[^#].*\sfilter=(\S+)/gm)].map(([, name = '']) => name);
  const isSet = (name: string) => set.some(({ key }) => key.startsWith(`filter.${name}.`));
  return [...new Set(named)].filter(isSet);
}
