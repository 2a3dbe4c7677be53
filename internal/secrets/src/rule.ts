import { unescape } from 'node:querystring';

const SECRET_NAME =
  /TOKEN(?!S|IZER)|SECRET|PASSW(OR)?D|PASSPHRASE|CREDENTIAL(?!-PROVIDER)|(API|ACCESS|ACCOUNT|PRIVATE)[_-]?KEY|(?<!^GIT_CONFIG)_(AUTH|PAT|PASS|PWD?|SALT|KEY(_?V?\d+)?)$|AuthIdent/i;

/** `TOKEN_URL` and `PASSWORD_MIN_LENGTH` say something about a secret, and hold none. */
const DESCRIBES_ONE =
  /[_.-](UR[LI]|ENDPOINT|HOST|PATH|FILE|DIR|NAME|HEADER|PREFIX|TYPE|MODE|PROVIDER|ISSUER|AUDIENCE|ALGORITHM|REGION|EMAIL|ADDRESS|ARN|LENGTH|TTL|TIMEOUT|LIFETIME|EXPIR\w+)$/i;
const PUBLIC_NAME = /^(?!.*(SECRET|PRIVATE|PASS)).*(PUBLIC|PUBLISHABLE)/i;

/** How well-known services start the keys that they issue. These are secret under any name. */
const ISSUED_KEY =
  /(?<![\w-])(?:sk-|[sr]k_(?:live|test)_|whsec_|gh[opsur]_|github_pat_|glpat-|xox[abpr]-|npm_|pypi-|hf_|AKIA)[\w-]{16,}/g;
const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(.*?)-----END/gs;
const JWT = /^eyJ[\w-]+\.[\w-]+\.([\w-]{16,})$/;
const URL_LOGIN = /:\/\/([^\s:/@]*)(?::([^\s/]+))?@([^\s/:?,]+)/g;
const WEBHOOK_KEY = /^https:\/\/\S*hook\S*\/([\w-]{20,})\/?$/i;
/** A setting in a value: in a URL's query, a connection string or JSON. */
const INNER_SETTING = /(?<![\w-])([\w-]+)(?:=([^\s;&"']+)|"\s*:\s*"([^"]+)")/g;

const BLANK = /^[<[{].*[>\]}]$|\$[{(]|^\$[A-Z_]+$|\.\.\.|\*{3}|x{4}/i;
const ASKS_FOR_A_VALUE =
  /^(your\w*|change(me|it|this)?|replace(me)?|insert|placeholder|example|sample|dummy|fake|todo|here)$/;
/** Words that make `secret` or `password` a stand-in, and all that a stand-in is made of. */
const STAND_IN = /^(a|ci|default|demo|dev(elopment)?|env|local|my|not|some|test(ing)?)$/;
const FILLER =
  /^(abc|access|admin|ant|api|app|auth|db|for|is|jwt|key|long|minioadmin|mysecretpassword|only|pass(word)?|postgres|process|random|real|root|sk|string|super|(super)?secret|the|this|token|user|value|very)$/;

/** Whether a variable, or a key in a configuration file, is named like a secret. */
export const isSecretName = (name: string): boolean => SECRET_NAME.test(name);

/** Whether a machine made part of `value` up, as it does a key. People choose words. */
export function looksGenerated(value: string): boolean {
  const words = value.match(/[a-z\d]{12,}/gi) ?? [];
  const turns = (word: string) => word.match(/[A-Z]?[a-z]+|[A-Z]+|\d+/g)?.length ?? 0;
  return words.some((word) => turns(word) >= 5) || /[\da-f]{8}(-[\da-f]{4}){3}/i.test(value);
}

/** Such as `your-key-here`, `<token>` or `dev-secret-123`. */
export function isPlaceholder(value: string, name = ''): boolean {
  if (looksGenerated(value)) return false;
  const wordsOf = (text: string): string[] => text.toLowerCase().match(/\p{L}+/gu) ?? [];
  const words = wordsOf(value);
  const isFiller = (word: string) =>
    STAND_IN.test(word) || FILLER.test(word) || wordsOf(name).includes(word);
  const isStandIn =
    words.every(isFiller) &&
    !/[1-9]\d{4}/.test(value) &&
    (words.length <= 2 || words.some((word) => STAND_IN.test(word)));
  return isStandIn || BLANK.test(value) || words.some((word) => ASKS_FOR_A_VALUE.test(word));
}

/** What must stay hidden of one variable: its whole value, parts of it, or nothing. */
export function secretsIn(name: string, value: string): string[] {
  const inner = [...value.matchAll(INNER_SETTING)].flatMap(([, key = '', plain, quoted]) =>
    wholeSecret(key, plain ?? quoted ?? ''),
  );
  return [
    ...wholeSecret(name, value),
    ...inner,
    ...urlSecrets(value),
    ...issuedKeysIn(value),
    ...privateKeyLines(value),
  ];
}

export const issuedKeysIn = (text: string): string[] =>
  (text.match(ISSUED_KEY) ?? []).filter(looksGenerated);

/** Line by line, since a diff, a log and JSON each put something else between the lines. */
export function privateKeyLines(text: string): string[] {
  return [...text.matchAll(PRIVATE_KEY)].flatMap(([, body = '']) => encodedLines(body));
}

const encodedLines = (text: string) =>
  (text.replace(/\\+[nr]/g, '\n').match(/[\w+/=-]{16,}/g) ?? []).filter(looksGenerated);

function wholeSecret(name: string, value: string): string[] {
  if (!isSecretName(name) || DESCRIBES_ONE.test(name) || PUBLIC_NAME.test(name)) return [];
  // Of a PEM block or a JSON document, only the parts that `secretsIn` picks out are secret.
  if (/-----BEGIN|^\{\s*"/.test(value)) return [];
  if (value.includes('\n')) return encodedLines(value);
  const isIdentifier = /_KEY$/i.test(name) && /^[a-z]{1,12}([_:.][a-z]{1,12}){0,2}$/.test(value);
  if (isIdentifier || isLocation(value) || isPlaceholder(value, name)) return [];
  // All JSON Web Tokens start alike, and none is of use without its signature.
  const bare = value.replace(/^(Bearer|Basic) /, '');
  return isDistinct(bare) ? [JWT.exec(bare)?.[1] ?? bare] : [];
}

/** A key in base64 may start with a slash too. */
const isLocation = (value: string) =>
  /^[a-z][\w+]*:\/\/|^(~|\.\.?)\/|^[\w./-]+\.(json|pem|key|p12|txt)$/i.test(value) ||
  (value.startsWith('/') && !/^[A-Za-z\d+/]{24,}=*$/.test(value));

/** Anything shorter or plainer also occurs in ordinary text. */
const isDistinct = (value: string) =>
  value.length >= 12 || (value.length >= 8 && /\p{L}/u.test(value) && /[\d!#$%&*@^]/.test(value));

function urlSecrets(value: string): string[] {
  const logins = [...value.matchAll(URL_LOGIN)].flatMap(([, user = '', password, host = '']) => {
    if (password === undefined) return looksGenerated(user) ? user : [];
    if (password === user || isPlaceholder(password)) return [];
    if (isDistinct(password)) return [password, ...[unescape(password)].filter(isDistinct)];
    // A short one is known by its user, unless it opens only a service on this machine.
    return /^(?!127\.).*\./.test(host) ? `${user}:${password}@` : [];
  });
  return [...logins, ...(WEBHOOK_KEY.exec(value)?.slice(1).filter(looksGenerated) ?? [])];
}
