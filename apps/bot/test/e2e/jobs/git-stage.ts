import {
  citadelTool,
  finishSpec,
  rolesFile,
  scratchRepository,
  setStage,
  specQueue,
  tool,
} from '@citadel/test-kit';

export const write = (file_path, content) => tool('Write', { file_path, content });
export const sh = (command) => tool('Bash', { command });
export const labels = (message) => message.buttons.map(({ label }) => label);

export const verdict = (given = 'met', more = {}) =>
  citadelTool('submit_review', {
    verdicts: [{ criterion: 1, verdict: given, file: 'cache.js', line: 1, ...more }],
  });

/** A running bot on a repository with approved specs, whose developer writes cache.js. */
export async function gitStage({
  files = {},
  settings = {},
  specs = [{ id: 's1' }],
  env,
  agents,
  args,
  ...how
}: any = {}) {
  const repository = scratchRepository({ 'a.txt': 'a\n', ...rolesFile(settings), ...files }, how);
  const stage = await setStage({
    dir: repository.dir,
    files: specQueue(...specs),
    env,
    agents,
    args,
  });
  stage.model.on('Implement spec', write('cache.js', 'cache\n'), finishSpec());
  stage.model.on('Review the result', verdict());
  const status = (id = 's1') => stage.specs().find((spec) => spec.id === id).status;
  return { ...stage, ...repository, status, bot: await stage.start() };
}
