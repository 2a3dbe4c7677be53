import { installAgents } from './agents.js';
import { fetchGitHubDescription } from './github-description.js';
import { runJest } from './jest.js';
import { build, install } from './ready.js';
import { runAside } from './run.js';
import { installSystemPackages, showInstallCommand } from './system.js';

install();
installSystemPackages();
fetchGitHubDescription();
installAgents();
build({ libraries: true });

// These run beside the tests, which leave the cores idle now and then.
const scripts = ['lint', 'typecheck'];
const verdicts = scripts.map((script) => runAside('npm', ['run', '--silent', script]));

const { tests, failed: failedTests } = await runJest(process.argv.slice(2));
const passed = await Promise.all(verdicts);
const broken = scripts.filter((_, at) => !passed[at]);

const passedTests = tests.filter(({ status }) => status === 'passed').length;
const skipped = tests.filter(({ status }) => status !== 'passed' && status !== 'failed');
const skipsFail = Boolean(process.env.CI);
const failed = broken.length + failedTests + (skipsFail ? skipped.length : 0);

for (const { fullName } of skipped)
  console.log(`${skipsFail ? 'Skipped, which fails in CI' : 'Skipped'}: ${fullName}`);
showInstallCommand();
for (const script of broken) console.log(`Failed: npm run ${script}`);
const skips = skipped.length && !skipsFail ? `, ${skipped.length} skipped` : '';
console.log(`${passedTests} passed, ${failed} failed${skips}`);
process.exitCode = failed || passedTests === 0 ? 1 : 0;
