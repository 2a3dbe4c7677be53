import { messageOf, oneLine } from '@citadel/plain-text';
import type { AgentStatus, ExaminingHost, Verdict } from '../agent';
import type { AcpRecipe } from './recipe';

export function judgeVersion(version: string, { name, oldest = '0' }: AcpRecipe): Verdict {
  const ok = version.localeCompare(oldest, 'en', { numeric: true }) >= 0;
  return { ok, text: ok ? version : `${name} ${version} is older than ${oldest}. Update it.` };
}

export function judgeLogin({ name, api, keyAdvice = '' }: AcpRecipe): Verdict {
  if (api.key && !/^[!-~]+$/.test(api.key)) {
    return {
      ok: false,
      text: `${name}'s API key has a space or a special character in it. Copy it again.`,
    };
  }
  if (api.key) return { ok: true, text: 'Has an API key.' };
  return { ok: false, text: `${name} has no API key. ${keyAdvice}`.trim() };
}

async function judgeProgram(recipe: AcpRecipe, host: ExaminingHost): Promise<Verdict> {
  if (!recipe.version) return { ok: true, text: 'Its version is not known.' };
  return recipe.version(host.home()).then(
    (version) => judgeVersion(version, recipe),
    (error: unknown) => ({ ok: false, text: `It does not run: ${oneLine(messageOf(error), 300)}` }),
  );
}

export async function examine(recipe: AcpRecipe, host: ExaminingHost): Promise<AgentStatus> {
  const [program, sandbox] = await Promise.all([judgeProgram(recipe, host), host.sandbox()]);
  const text = sandbox.works
    ? 'It runs in a sandbox of its own, and its commands in another.'
    : `It needs the sandbox. ${sandbox.reason} ${sandbox.mend}`;
  return { program, login: judgeLogin(recipe), confinement: { ok: sandbox.works, text } };
}
