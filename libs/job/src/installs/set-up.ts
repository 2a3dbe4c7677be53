/** What readies a copy that holds `commit` and nothing else. */
export interface SetupRequest {
  commit: string;
  setup: string[];
  /** The commands that will run there. What they would fetch and compile may be there before them. */
  checks?: string[];
}

/** Runs setup in a copy. Resolves to the run of the command that failed, if one did. */
export async function setUp<Run extends { run: { result: string } }>(
  { setup }: SetupRequest,
  run: (command: string) => Promise<Run>,
): Promise<Run | undefined> {
  for (const command of setup) {
    const ran = await run(command);
    if (ran.run.result !== 'passed') return ran;
  }
  return undefined;
}
