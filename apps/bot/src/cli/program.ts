import { messageOf } from '@citadel/plain-text';
import { Command, Option } from 'commander';
import { isExpected } from '../refusal';
import { description, version } from './manifest';

const EXIT_USAGE = 2;
const FOLDER_HINT = '(a folder goes after --project; add --help for usage)';

const collect = (value: string, earlier: string[] = []) => [...earlier, value];
const projects = (what: string) =>
  new Option('--project <dir>', `${what}; may be repeated`).argParser(collect);
const runChecks = () =>
  new Option('--run-checks', "run the project's checks in the sandbox, as a job would");
const stateDir = () =>
  new Option('--state-dir <dir>', 'where a project keeps its state (default: state)');

/** Loads a command only when it runs, which keeps `--help` instant. */
function lazy<Args extends unknown[]>(
  load: () => Promise<(...args: Args) => Promise<void> | void>,
) {
  return async (...args: Args): Promise<void> => {
    try {
      const command = await load();
      await command(...args);
    } catch (error) {
      if (!isExpected(error)) throw error;
      console.error(`error: ${messageOf(error)}`);
      process.exit(1);
    }
  };
}

export const program = new Command('citadel')
  .description(description)
  .version(version)
  .showHelpAfterError('(add --help for usage)')
  .exitOverride(({ exitCode }) => process.exit(exitCode && EXIT_USAGE));

program
  .command('init')
  .description('set up the bot, its owner and a project')
  .showHelpAfterError(FOLDER_HINT)
  .option('--project <dir>', 'the folder to register (default: the current one)')
  .addOption(stateDir())
  .option('--token <token>', 'the token from @BotFather, or - to read it from standard input')
  .option('--owner <id>', "the owner's Telegram user id, in place of pairing")
  .option('--check <command>', 'a check, in place of the inferred ones; may be repeated', collect)
  .option('--setup <command>', 'what prepares a work copy; may be repeated', collect)
  .addOption(runChecks())
  .option('--no-pair', 'leave pairing to citadel start')
  .option('--no-telegram', 'set up only the project, and chat in the terminal')
  .option('--remove-webhook', "remove the bot's webhook, if it has one")
  .option('--replace', 'replace the stored token and owner')
  .option('-y, --yes', 'ask nothing, as when there is no terminal')
  .action(lazy(async () => (await import('./init/init')).init));

program
  .command('start')
  .description('run the bot: in Telegram, or in this terminal if there is no token')
  .showHelpAfterError(FOLDER_HINT)
  .addOption(projects('a folder to serve'))
  .addOption(stateDir())
  .action(lazy(async () => (await import('./start/start')).start));

program
  .command('runner')
  .description("run a bot's checks on this machine; needs only CITADEL_REDIS_URL")
  .action(lazy(async () => (await import('./runner')).runner));

program
  .command('prove')
  .description("show whether a branch's tests prove its change; needs no bot, model or account")
  .argument('[range]', '<base>..<head> (default: this branch, with its uncommitted work)')
  .addOption(
    new Option('--proof <kind>', 'what has to be shown')
      .choices(['new-tests', 'same-tests', 'review'])
      .default('new-tests'),
  )
  .option('--check <command>', "a check, in place of the project's; may be repeated", collect)
  .option('--setup <command>', 'what prepares a checkout; may be repeated', collect)
  .option('--allow-host <host>', 'a host beside the package registries; may be repeated', collect)
  .option('--json', 'print JSON')
  // A script that asks for proof knows two answers: proven, and not.
  .exitOverride(({ exitCode }) => process.exit(exitCode && 1))
  .action(lazy(async () => (await import('./prove/prove')).prove));

program
  .command('doctor')
  .description('check the whole set-up, and say how to mend it')
  .addOption(projects('a folder to check'))
  .addOption(stateDir())
  .addOption(runChecks())
  .action(lazy(async () => (await import('./doctor/doctor')).doctor));

program
  .command('login')
  .description('sign in to Claude with the bundled Claude Code')
  .argument('[flags...]', 'passed on to claude auth login; list them with: login -- --help')
  .allowUnknownOption()
  .action(lazy(async () => (await import('./login')).login));

program
  .command('service')
  .description('print or install a systemd unit or a launchd file')
  .option('--runner', 'for citadel runner, in place of the bot')
  .option('--install', 'write it where the service manager looks')
  .option('--replace', 'with --install, replace a file that differs')
  .addOption(
    new Option('--manager <name>', 'the service manager')
      .choices(['systemd', 'launchd'])
      .default(process.platform === 'darwin' ? 'launchd' : 'systemd'),
  )
  .addOption(projects('a folder to serve, in place of the registered ones'))
  .addOption(stateDir())
  .action(lazy(async () => (await import('./service/service')).service));

const project = program.command('project').description('add, remove or list projects');
project
  .command('add')
  .description('register a folder, for citadel start to serve')
  .argument('[dir]', 'the folder', '.')
  .addOption(stateDir())
  .action(lazy(async () => (await import('./project')).add));
project
  .command('remove')
  .description('stop serving a project; its files stay')
  .argument('<project>', 'its name or folder')
  .action(lazy(async () => (await import('./project')).remove));
project
  .command('list')
  .description('list the registered projects')
  .option('--json', 'print JSON')
  .action(lazy(async () => (await import('./project')).list));

program
  .command('specs')
  .description('list the specs of the project that you are in, else of all')
  .addOption(projects("a project's folder or name"))
  .addOption(stateDir())
  .option('--json', 'print JSON, with every field')
  .action(lazy(async () => (await import('./specs')).specs));

program
  .command('dashboard')
  .description('run the dashboard alone, without the bot')
  .action(lazy(async () => (await import('./dashboard/command')).dashboard));
