import { messageOf } from '@citadel/plain-text';
import { RunnerError } from '../../runner-error';
import type { SandboxStatus } from '../../sandbox/probe';
import type { Env } from '../../settings';
import type { Agent, BuiltInHost, Verdict } from '../agent';
import { findProgram } from '../agents';
import { statsOf } from '../claude/outdated';
import { causeOf } from '../failures';
import { CodexProcess } from './codex-process';
import {
  binaryBehind,
  installationOf,
  judgeVersion,
  runCodex,
  type Installation,
} from './installation';
import { linkLogin, LOGIN_VERDICTS, loginOf } from './login';
import { NAME } from './outcome';
import { readingArgs } from './profile';
import { abilitiesOf } from './tools';

const NO_SUCH_THREAD = /no rollout found|invalid (thread|session) id|thread not found/i;

const cannotStart = (detail: string, cause?: unknown) =>
  new RunnerError('cannot-start', causeOf(NAME, 'cannot-start', detail), { cause });

/** Finds out by running it, since a container can block a sandbox that is installed. */
async function tryProfile(codex: Installation): Promise<void> {
  await runCodex(codex, readingArgs({ roots: [], denied: [] }, codex, 'true')).catch(
    (error: unknown) => {
      throw new Error(`Codex's sandbox does not start: ${messageOf(error)}`);
    },
  );
}

function needSandbox(status: SandboxStatus): void {
  if (!status.works) throw new Error(`Codex needs the sandbox. ${status.reason} ${status.mend}`);
}

const badVerdict = (error: unknown): Verdict => ({ ok: false, text: messageOf(error) });

/** Codex as an `Agent`. */
export function codexAgent(env: Env): Agent<BuiltInHost> {
  const installedIn = (home: string) =>
    installationOf(binaryBehind(findProgram('codex', env) ?? 'codex'), home, env);
  let profileWorks = false;

  return {
    name: NAME,
    loggedIn: () => Promise.resolve(loginOf(env).kind !== 'none'),

    async examine({ home, sandbox }) {
      const codex = installedIn(home());
      const program = await runCodex(codex, ['--version']).then(judgeVersion, badVerdict);
      if (!program.ok) return { program };
      const confinement = await sandbox()
        .then(needSandbox)
        .then(() => tryProfile(codex))
        .then(() => ({ ok: true, text: 'Its commands run in the sandbox.' }), badVerdict);
      return { program, login: LOGIN_VERDICTS[loginOf(env).kind], confinement };
    },

    async start(settings, host) {
      const { cwd } = settings;
      if (!statsOf(cwd)?.isDirectory()) throw cannotStart(`there is no folder ${cwd}`);
      const login = loginOf(env);
      const codex = installedIn(host.home());
      if (login.kind === 'chatgpt') linkLogin(login.file, codex.home);
      const [policy, abilities] = [await host.policy(), abilitiesOf(settings)];
      const started = new CodexProcess({ settings, host, policy, abilities, codex, login });
      try {
        if (abilities.shell === 'full') needSandbox(policy.sandbox);
        await started.open();
        if (abilities.shell === 'reading' && !profileWorks) {
          await tryProfile(codex);
          profileWorks = true;
        }
        return started;
      } catch (error) {
        await started.close();
        const reason = messageOf(error);
        if (!host.resume || !NO_SUCH_THREAD.test(reason)) throw cannotStart(reason, error);
        throw new RunnerError('thread-lost', `There is no thread ${host.resume}.`);
      }
    },
  };
}
