import { oneLine } from '@citadel/plain-text';
import { ForgeError, type ForgeErrorCode } from '../forge-error';
import { type Env, run } from './run';

const LONGEST_REASON = 500;

/** What git says, and the mend. The first that matches counts. */
const CAUSES: [RegExp, ForgeErrorCode, string][] = [
  [
    /non-fast-forward|fetch first|stale info/,
    'HEAD_MOVED',
    'Somebody else pushed to the branch. Take their commits in, and push again.',
  ],
  [
    /without .workflows?. (scope|permission)/,
    'PUSH_REFUSED',
    'Give the token that git uses the scope "workflow".',
  ],
  [
    /Host key verification failed/,
    'PUSH_REFUSED',
    'Run "git fetch" once in a terminal, and accept the host\'s key.',
  ],
  [
    /\(publickey/,
    'PUSH_REFUSED',
    'Add your SSH key to the forge. One with a passphrase must be in an SSH agent.',
  ],
  [
    /could not read (Username|Password)|Authentication failed/,
    'PUSH_REFUSED',
    'Give git a login that needs no typing: a credential helper ("gh auth setup-git" on GitHub) or an SSH key.',
  ],
  [
    /remote rejected/,
    'PUSH_REFUSED',
    "A rule of the repository forbids this push. Meet it, or change the repository's rules.",
  ],
  [
    /resolve host|timed out|Connection (refused|reset|closed)|Failed to connect|unreachable|No route|error: 5\d\d/i,
    'UNAVAILABLE',
    'Check the network, and try again.',
  ],
];

/** Turns what a failed `git push` printed, in English, into its cause and mend. */
export function pushRefusal(remote: string, output: string): ForgeError {
  const [
    ,
    code = 'PUSH_REFUSED',
    mend = "Check the remote's address, and that git's login may write there.",
  ] = CAUSES.find(([pattern]) => pattern.test(output)) ?? [];
  const said = output.replace(/:\/\/[^\s/]+@/g, '://').replace(/^hint:.*$/gm, '');
  return new ForgeError(
    code,
    `Git cannot push to ${remote}: ${oneLine(said, LONGEST_REASON).replace(/\.$/, '')}.`,
    mend,
  );
}

/** Throws unless git's own login may push to `remote`. Nothing is sent, and no hook runs. */
export async function checkPush(
  dir: string,
  remote: string,
  env: Env = process.env,
): Promise<void> {
  const trial = ['--dry-run', '--no-verify', '--', remote, 'HEAD:refs/heads/citadel/access-check'];
  const { out, problem } = await run({ dir, env }, 'git', 'push', ...trial);
  if (out === undefined) throw pushRefusal(remote, problem);
}
