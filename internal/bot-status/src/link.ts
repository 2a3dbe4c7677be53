/** Telegram's limit on a start parameter. It also allows only letters, digits, `_` and `-`. */
const LONGEST_PARAMETER = 64;

/** A project in the owner's Telegram chat. */
export interface ChatAddress {
  /** The bot's username. */
  bot: string;
  /** Eight hexadecimal digits that stand for the project's folder. */
  project: string;
}

/** A card that a link brings up. */
export type CardAddress =
  | { kind: 'spec' | 'ask' | 'run' | 'config'; id: string }
  | { kind: 'workers' | 'routines' | 'status'; id?: undefined };

/** A long id is cut, so the bot finds a card by comparing parameters, and never decodes one. */
export function startParameter(project: string, { kind, id = '' }: CardAddress): string {
  const escaped = id.replaceAll(/[^a-z\d-]/gi, (unit) => `_${unit.charCodeAt(0).toString(16)}_`);
  return `${project}-${kind}-${escaped}`.slice(0, LONGEST_PARAMETER);
}

export const linkTo = ({ bot, project }: ChatAddress, card: CardAddress): string =>
  `https://t.me/${encodeURIComponent(bot)}?start=${startParameter(project, card)}`;

/** The project that a start parameter names. A pairing code has no dash, and names none. */
export const projectIn = (parameter: string): string | undefined =>
  /^([\da-f]{8})-[a-z]+-/.exec(parameter)?.[1];

/** The path of a spec's sheet in the dashboard. */
export const sheetPath = (project: string, specId: string): string =>
  `/projects/${encodeURIComponent(project)}/specs/${encodeURIComponent(specId)}`;
