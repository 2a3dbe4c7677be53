import { execFile } from 'node:child_process';

export type Env = Record<string, string | undefined>;

export interface Place {
  /** A folder of the git repository. */
  dir: string;
  env: Env;
}

const TIMEOUT_MS = 30_000;

/** Runs a program that asks nothing. `out` is undefined if it fails or is missing. */
export function run({ dir, env }: Place, program: string, ...args: string[]) {
  const options = {
    cwd: dir,
    env: { ...env, CITADEL_GITEA_TOKEN: undefined, GIT_TERMINAL_PROMPT: '0', LC_ALL: 'C' },
    timeout: TIMEOUT_MS,
  };
  return new Promise<{ out?: string; problem: string }>((resolve) => {
    execFile(program, args, options, (error, stdout, stderr) => {
      const problem = error?.killed ? 'Connection timed out' : stderr;
      resolve({ out: error ? undefined : stdout.trim(), problem });
    }).stdin?.end();
  });
}
