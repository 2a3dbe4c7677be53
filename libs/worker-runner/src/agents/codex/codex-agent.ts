import { messageOf } from '@citadel/plain-text';
import { RunnerError } from '../../runner-error';
import { isInsideAny, realPath } from '../../sandbox/paths';
import type { SandboxStatus } from '../../sandbox/probe';
import type { Env, WorkerSettings } from '../../settings';
import type { Agent, BuiltInHost, Verdict } from '../agent';
import { statsOf } from '../claude/outdated';
import { causeOf } from '../failures';
import { Toolbox } from '../tools/toolbox';
import { CodexProcess } from './codex-process';
import { installationOf, judgeVersion, runCodex, type Installation } from './installation';
import { linkLogin, LOGIN_VERDICTS, loginOf } from './login';
import { NAME } from './outcome';
import { tryReadingShell } from './reading-shell';
import { Renewals } from './renewals';
import { abilitiesOf } from './tools';

const NO_SUCH_THREAD = /no rollout found|invalid (thread|session) id|thread not found/i;

const cannotStart = (detail: string, cause?: unknown) =>
  new RunnerError('cannot-start', causeOf(NAME, 'cannot-start', detail), { cause });

const badVerdict = (error: unknown): Verdict => ({ ok: false, text: messageOf(error) });

function needSandbox(status: SandboxStatus): void {
  if (!status.works) throw new Error(`Codex needs the sandbox. ${status.reason} ${status.mend}`);
}

/** Codex itself runs outside the sandbox. */
function needOutOfReach({ command, binary }: Installation, { cwd, instructions }: WorkerSettings) {
  const project = [cwd, instructions?.dir ?? cwd].map(realPath);
  if (![command, binary].some((path) => isInsideAny(project, path))) return;
  throw cannotStart(`a worker could replace ${command}. Install Codex outside the project`);
}

/** The Codex that `command` starts, as an `Agent`. */
export function codex(env: Env, command: string): Agent<BuiltInHost> {
  const renewals = new Renewals(env);
  let readingShellWorks = false;

  return {
    name: NAME,
    loggedIn: () => Promise.resolve(loginOf(env).kind !== 'none'),
    beforeEnd: () => renewals.saved(),

    async examine({ home, sandbox }) {
      const installation = installationOf(command, home(), env);
      const program = await runCodex(installation, ['--version']).then(judgeVersion, badVerdict);
      if (!program.ok) return { program };
      const confinement = await sandbox()
        .then(needSandbox)
        .then(() => tryReadingShell(installation, env))
        .then(() => ({ ok: true, text: 'Its commands run in a sandbox.' }), badVerdict);
      return { program, login: LOGIN_VERDICTS[loginOf(env).kind], confinement };
    },

    async start(settings, host) {
      const { cwd } = settings;
      if (!statsOf(cwd)?.isDirectory()) throw cannotStart(`there is no folder ${cwd}`);
      const [installation, login] = [installationOf(command, host.home(), env), loginOf(env)];
      needOutOfReach(installation, settings);
      if (
        login.kind !== 'none' &&
        !(/^https?:/i.test(login.baseUrl) && URL.canParse(login.baseUrl))
      ) {
        throw cannotStart('OPENAI_BASE_URL is no address that begins with http:// or https://');
      }
      if (login.kind === 'chatgpt') linkLogin(login.file, installation.home);
      host.closeHome();
      const [policy, abilities] = [await host.policy(), abilitiesOf(settings)];
      const toolbox = await Toolbox.open({ ...settings, tools: abilities.served }, host);
      const parts = { settings, host, policy, abilities, toolbox, installation, login, renewals };
      const process = new CodexProcess(parts);
      try {
        if (abilities.shell === 'full') needSandbox(policy.sandbox);
        await process.start();
        if (abilities.shell === 'reading' && !readingShellWorks) {
          await tryReadingShell(installation, env);
          readingShellWorks = true;
        }
        process.removeOldThreads().catch(() => undefined);
        return process;
      } catch (error) {
        await process.close();
        const reason = messageOf(error);
        if (!host.resume || !NO_SUCH_THREAD.test(reason)) throw cannotStart(reason, error);
        throw new RunnerError('thread-lost', `There is no thread ${host.resume}.`);
      }
    },
  };
}
