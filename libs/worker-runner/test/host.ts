// A program that runs one prompt and one command, for a test to kill.
import { createRunner } from '../src';
import { smallAgent } from './small-agent/agent';

const { env, dir, file, settings, prompt, command, history } = JSON.parse(process.argv[2] ?? '');
const runner = createRunner({ env, dir, agent: history && smallAgent(history) });
const allow = { onPermission: async () => 'once' as const };
if (command) void runner.exec(command, { cwd: settings.cwd, ...allow });
for await (const { type } of runner.thread(file).run(prompt, settings, allow)) console.log(type);
