import {
  finishSpec,
  heldStep,
  registryFile,
  startCitadel,
  testWithSandbox,
} from '@citadel/test-kit';
import { gitStage, labels, sh } from './jobs/git-stage';

const FAR_OFF = Date.UTC(2099, 0, 1);

testWithSandbox('Codex builds a spec and Gemini reviews it, within a budget', async () => {
  const { telegram, model, log } = await gitStage({
    agents: ['codex', 'gemini'],
    files: registryFile(
      { id: 'developer', agent: 'codex', price: { input: 1000, cached: 0, output: 0 } },
      { id: 'reviewer', agent: 'gemini' },
    ),
    settings: { budgetUsd: { spec: 0.9 } },
  });
  model.on('Implement spec', sh('echo cache > cache.js'));
  model.on('paused for budget', finishSpec());
  const ask = await telegram.ask('/run s1', '$1.00 is an estimate from tokens');
  telegram.press(ask, 'Allow $0.90 more');
  const again = await telegram.next('$2.00 is an estimate from tokens');
  telegram.press(again, 'Allow $0.90 more');

  const card = await telegram.next('Built by Codex. Reviewed by Gemini.');
  expect(card.text).toMatch(/ · [\d.]+K tokens/);
  expect(model.requests.filter((one) => /opus|sonnet/.test(one.model))).toEqual([]);
  expect(log('developer')).toContainEqual(
    expect.objectContaining({ costUsd: 0, tokens: 1100, by: [{ agent: 'codex' }] }),
  );
  await telegram.ask('/cost', /Today: [\d.]+K tokens.*K tokens · reviewer/s);
});

testWithSandbox('/model changes the agent, for a new thread and for paused work', async () => {
  const { telegram, model, read } = await startCitadel({ agents: ['codex'] });
  model.on('walnut', 'Noted.');
  await telegram.ask('/c walnut', 'Noted.');
  const card = await telegram.ask('/model consultant opus high', 'Agent: Claude Code');
  expect(labels(card)).toContain('Codex');
  await telegram.ask('/model consultant gpt-5', 'send /model consultant codex gpt-5');
  await telegram.ask('/model consultant codex', 'Agent: Codex');
  await telegram.ask('/role', 'Its thread is new.');
  expect(JSON.parse(read('config/workers_registry.json')).workers).toEqual([
    { id: 'consultant', agent: 'codex' },
  ]);

  await telegram.ask('/c hello', 'changed from Claude Code to Codex, so this is a new thread');
  await telegram.next('Understood.');
  expect(model.requests.at(-1).agent).toBe('codex');
  expect(JSON.stringify(model.requests.at(-1))).not.toContain('walnut');

  model.limit({ agent: 'codex', until: FAR_OFF });
  model.on('hazelnut', 'No need to wait.');
  await telegram.ask('/c hazelnut', 'Paused');
  await telegram.ask('/model consultant claude', 'goes on while Codex is paused');
  await telegram.next('No need to wait.');
});

testWithSandbox('a fallback finishes a job and a talk at a limit, and hands back', async () => {
  const fallback = { agent: 'claude', model: 'haiku' };
  const { telegram, model } = await gitStage({
    agents: ['codex'],
    files: registryFile(
      ...['consultant', 'developer', 'reviewer'].map((id) => ({ id, agent: 'codex', fallback })),
    ),
  });
  model.on('walnut', 'Noted.');
  await telegram.ask('/c walnut', 'Noted.');
  const held = heldStep(sh('echo cache > cache.js'));
  model.on('Implement spec', (request) =>
    request.agent === 'codex' ? held.step(request) : finishSpec(),
  );
  telegram.say('/run s1');
  await held.reached;
  const limit = model.limit({ agent: 'codex', until: FAR_OFF });
  held.release();

  const notice = await telegram.next('for workers with no fallback');
  const card = await telegram.next('Built by Codex and Claude Code (haiku) as fallback.');
  expect(card.text).toMatch(/Reviewed by Claude Code \(haiku\) as fallback.*\$.* \+ .* tokens/s);
  expect(model.requests.find(({ agent }) => agent === 'claude').prompt).toMatch(
    /<hand-over>.*echo cache > cache\.js.*Implement spec/s,
  );

  model.on('hazelnut', 'Both noted.');
  await telegram.ask('/c hazelnut', 'Claude Code (haiku) goes on while Codex is paused');
  await telegram.next('Both noted.');
  expect(model.requests.at(-1).prompt).toMatch(/Owner: walnut.*Noted\./s);
  await telegram.ask('/compact', 'Nothing was compacted, since Codex is paused');
  expect(limit.refused).toHaveLength(1);

  limit.until = 0;
  telegram.press(notice, 'Try now');
  await telegram.next('Trying now');
  model.on('which nuts', 'Two.');
  await telegram.ask('/c which nuts?', 'Codex is back');
  await telegram.next('Two.');
  expect(model.requests.at(-1)).toMatchObject({
    agent: 'codex',
    prompt: expect.stringMatching(/Owner: hazelnut.*Both noted\./s),
  });
});
