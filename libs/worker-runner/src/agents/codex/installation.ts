import { execFile } from 'node:child_process';
import { mkdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, delimiter, dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { withoutSecretVariables } from '../../sandbox/credentials';
import type { Env } from '../../settings';
import type { Verdict } from '../agent';

/** The first whose executor protocol was tested. An older one might run commands by itself. */
const OLDEST = '0.177.0';

/** Codex runs `bwrap`, `lsb_release` and more outside any sandbox, and the owner's `PATH` may lead into a project. */
export const SYSTEM_PATH = ['/usr/local/bin', '/usr/bin', '/bin'].join(delimiter);

const LONGEST_SHIM = 20_000;

/** Codex's program, and how to start it apart from the owner's own configuration. */
export interface Installation {
  /** As found on `PATH`. */
  command: string;
  binary: string;
  /** Where it keeps the `rg` that its models count on. */
  toolsDir: string;
  /** Its `CODEX_HOME`, with the threads of all workers. */
  home: string;
  /** The folder that Codex takes for its own, so that it reads nothing from a project. */
  emptyDir: string;
  env: Env;
}

/** npm links a command to its script. pnpm writes a shell script, which names that one from its own folder. */
function scriptBehind(command: string): string {
  const real = realpathSync(command);
  const shim = statSync(real).size < LONGEST_SHIM ? readFileSync(real, 'utf8') : '';
  const script = /"(?:\$basedir\/)?([^"$]+\/codex\.js)" "\$@"/.exec(shim)?.[1];
  return script ? realpathSync(resolve(dirname(real), script)) : real;
}

/** The package's script would stay between the binary and its signals, and the sandbox must show the binary. */
function binaryBehind(command: string): string {
  const real = scriptBehind(command);
  if (basename(real) !== 'codex.js') return real;
  const chip = process.arch === 'x64' ? 'x86_64' : 'aarch64';
  const system = process.platform === 'darwin' ? 'apple-darwin' : 'unknown-linux-musl';
  const platform = `@openai/codex-${process.platform}-${process.arch}`;
  try {
    return createRequire(real).resolve(`${platform}/vendor/${chip}-${system}/bin/codex`);
  } catch {
    return real; // The script says what is missing.
  }
}

export function installationOf(command: string, home: string, env: Env): Installation {
  const binary = binaryBehind(command);
  // With its home in the temporary folder, Codex's sandbox would not start.
  const [emptyDir, TMPDIR] = [join(home, 'empty'), join(home, 'temporary')];
  for (const dir of [emptyDir, TMPDIR]) mkdirSync(dir, { recursive: true });
  // With a ChatGPT login, Codex asks for the account's policy, and a proxy may need its password.
  const proxies = Object.entries(env).filter(([name]) => /^(https?|all)_proxy$/i.test(name));
  const direct = ['127.0.0.1', env.NO_PROXY, env.no_proxy].filter(Boolean).join();
  return {
    command,
    binary,
    toolsDir: join(dirname(binary), '../codex-path'),
    home,
    emptyDir,
    env: {
      ...withoutSecretVariables(env),
      ...Object.fromEntries(proxies),
      // A script in front of the binary needs Node.
      PATH: [SYSTEM_PATH, dirname(process.execPath)].join(delimiter),
      NO_PROXY: direct,
      no_proxy: direct,
      // It would take skills from the owner's.
      HOME: emptyDir,
      CODEX_HOME: home,
      TMPDIR,
    },
  };
}

/** Runs Codex to its end, and rejects with its complaint. */
export async function runCodex({ binary, env, emptyDir }: Installation, args: string[]) {
  try {
    return (await promisify(execFile)(binary, args, { env, cwd: emptyDir, timeout: 30_000 }))
      .stdout;
  } catch (error) {
    const { stderr = '', message } = error as Error & { stderr?: string };
    throw new Error(stderr.trim().slice(-500) || message, { cause: error });
  }
}

/** Judges the first version number in `text`. */
export function judgeVersion(text: string): Verdict {
  const version = /\d+\.\d+\.\d+/.exec(text)?.[0] ?? '0';
  if (version.localeCompare(OLDEST, 'en', { numeric: true }) >= 0)
    return { ok: true, text: version };
  const mend = 'Run `npm install -g @openai/codex`.';
  return { ok: false, text: `Codex ${version} is older than ${OLDEST}. ${mend}` };
}
