import { cancel, isCancel } from '@clack/prompts';
import type { Home } from '../../home/home';
import type { Forges } from '../../projects/forges';

/** The flags of `citadel init`. */
export interface InitOptions {
  project?: string;
  stateDir?: string;
  token?: string;
  owner?: string;
  check?: string[];
  setup?: string[];
  runChecks?: boolean;
  pair: boolean;
  telegram: boolean;
  removeWebhook?: boolean;
  replace?: boolean;
  yes?: boolean;
}

export interface SetUp extends InitOptions {
  home: Home;
  forges: Forges;
  env: NodeJS.ProcessEnv;
  /** Someone is there to answer questions. */
  interactive: boolean;
}

/** The answer to a prompt. Ctrl-C ends the program, as a shell expects it to. */
export async function answer<T>(prompt: Promise<T>): Promise<Exclude<T, symbol>> {
  const value = await prompt;
  if (!isCancel(value)) return value as Exclude<T, symbol>;
  cancel('Stopped. Run citadel init again to go on from here.');
  process.exit(130);
}
