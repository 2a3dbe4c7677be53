import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { keepComments, parseJsonc } from '@citadel/jsonc';
import writeFileAtomic from 'write-file-atomic';
import { Refusal } from '../refusal';
import { given, type Home } from './home';

const FIELD_TYPES = { botToken: 'string', ownerId: 'number', dashboardToken: 'string' };

export interface Account {
  botToken?: string;
  ownerId?: number;
  dashboardToken: string;
}

export const accountFile = (home: Home): string => join(home.private, 'account.json');

/** What is stored in the home, overridden by the environment. */
export function loadAccount(home: Home, env: NodeJS.ProcessEnv): Account {
  const stored = readStored(home);
  const ownerId = given(env.CITADEL_OWNER_ID);
  const botToken = given(env.TELEGRAM_BOT_TOKEN) ?? stored.botToken;
  return {
    botToken,
    ownerId: ownerId === undefined ? stored.ownerId : parseOwnerId(ownerId, botToken),
    dashboardToken:
      given(env.CITADEL_DASHBOARD_TOKEN) ?? stored.dashboardToken ?? newDashboardToken(home),
  };
}

export function saveAccount(home: Home, change: Partial<Account>): void {
  const account = { ...readStored(home), ...change };
  const text = keepComments(storedText(home), `${JSON.stringify(account, null, 2)}\n`);
  writeFileAtomic.sync(accountFile(home), text, { mode: 0o600 });
}

export function parseOwnerId(text: string, botToken?: string): number {
  const mend = 'Correct CITADEL_OWNER_ID or --owner, or leave it out and pair with `citadel init`.';
  if (!/^[1-9]\d{0,15}$/.test(text)) {
    throw new Refusal(
      `The owner must be given as a numeric Telegram user id, not as a name. ${mend}`,
    );
  }
  if (botToken?.startsWith(`${text}:`)) {
    throw new Refusal(`${text} is the bot's own id, from its token, and not the owner's. ${mend}`);
  }
  return Number(text);
}

function newDashboardToken(home: Home): string {
  const dashboardToken = randomBytes(24).toString('base64url');
  saveAccount(home, { dashboardToken });
  return dashboardToken;
}

/** What `account.json` holds, whatever the environment says. */
export function readStored(home: Home): Partial<Account> {
  const damaged = (fault: string) =>
    new Refusal(
      `${accountFile(home)} is damaged: ${fault} Mend it, or delete it and run \`citadel init\`.`,
    );
  const parsed = parseJsonc(storedText(home));
  if ('fault' in parsed) throw damaged(`invalid JSON ${parsed.fault}`);
  const { value } = parsed;
  if (typeof value !== 'object' || value === null || Array.isArray(value))
    throw damaged('it must hold an object in { }.');
  for (const [name, type] of Object.entries(FIELD_TYPES)) {
    const found = typeof (value as Record<string, unknown>)[name];
    if (found !== type && found !== 'undefined') throw damaged(`"${name}" must be a ${type}.`);
  }
  return value;
}

function storedText(home: Home): string {
  const file = accountFile(home);
  return existsSync(file) ? new TextDecoder().decode(readFileSync(file)) : '{}';
}
