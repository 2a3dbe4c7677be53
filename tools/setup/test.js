import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { installAgents } from './agents.js';
import { build, install } from './ready.js';
import { run, runAside } from './run.js';
import { fetchGitHubDescription } from './github-description.js';
import { installSystemPackages, showInstallCommand } from './system.js';

install();
installSystemPackages();
fetchGitHubDescription();
installAgents();
build({ libraries: true });

// These run beside the tests, which leave the cores idle now and then.
const scripts = ['lint', 'typecheck'];
const verdicts = scripts.map((script) => runAside('npm', ['run', '--silent', script]));

const dir = mkdtempSync(join(tmpdir(), 'citadel-tests-'));
const report = join(dir, 'report.json');
const jestPassed = run('npm', [
  ...['run', '--silent', 'jest', '--', '--json', `--outputFile=${report}`],
  // The tests mostly wait for other processes, so they can outnumber the cores.
  `--maxWorkers=${Math.min(availableParallelism() + 1, 8)}`,
  ...process.argv.slice(2),
]);
const results = existsSync(report) ? JSON.parse(readFileSync(report, 'utf8')) : { testResults: [] };
rmSync(dir, { recursive: true });
const passed = await Promise.all(verdicts);
const broken = scripts.filter((_, at) => !passed[at]);

const tests = results.testResults.flatMap((suite) => suite.assertionResults);
const skipped = tests.filter(({ status }) => status !== 'passed' && status !== 'failed');
const failedTests = (results.numFailedTests ?? 0) + (results.numRuntimeErrorTestSuites ?? 0);
const skipsFail = Boolean(process.env.CI);
const failed =
  broken.length + Math.max(failedTests, jestPassed ? 0 : 1) + (skipsFail ? skipped.length : 0);

for (const { fullName } of skipped)
  console.log(`${skipsFail ? 'Skipped, which fails in CI' : 'Skipped'}: ${fullName}`);
showInstallCommand();
for (const script of broken) console.log(`Failed: npm run ${script}`);
const skips = skipped.length && !skipsFail ? `, ${skipped.length} skipped` : '';
console.log(`${results.numPassedTests ?? 0} passed, ${failed} failed${skips}`);
process.exitCode = failed ? 1 : 0;
