import { stripVTControlCharacters } from 'node:util';
import type { ExecOptions, ExecResult, Runner } from '@citadel/worker-runner';
import { prepareReport } from './prepare';
import type { Report } from './report';

/** Here `output` is whole and without colours. It is not redacted, nor are the tests' names. */
export type ReportedRun = ExecResult & { report: Report };

/** More than any test suite prints, and little enough to hold while a loop prints without end. */
const MAX_OUTPUT = 32_000_000;

/** Like `runner.exec`, with the result of each test. `projectDir` is `cwd` or lies in it. */
export async function execWithReport(
  runner: Pick<Runner, 'exec'>,
  command: string,
  { projectDir, ...options }: ExecOptions & { projectDir?: string },
): Promise<ReportedRun> {
  const prepared = await prepareReport(command, options.cwd, projectDir);
  try {
    let whole = '';
    const onOutput = (text: string) => {
      if (whole.length <= MAX_OUTPUT) whole += text;
    };
    const { prelude, sharedDir } = prepared;
    const end = await runner.exec(command, { ...options, prelude, sharedDir, onOutput });
    const isCut = whole.length > MAX_OUTPUT;
    const output = stripVTControlCharacters(isCut || !whole ? end.output : whole);
    const report = await prepared.collect(output);
    return { ...end, output, report: { ...report, stoppedEarly: report.stoppedEarly || isCut } };
  } finally {
    await prepared.remove();
  }
}
