// A program that runs checks and prints their results, for a test to start as another user.
import { execConfined, probeSandbox } from '../../src/sandbox';

const { commands, ...options } = JSON.parse(process.argv[2] ?? '');
const sandbox = await probeSandbox(options.env);
const results = [];
for (const command of commands) results.push(await execConfined(command, { ...options, sandbox }));
console.log(JSON.stringify(results));
