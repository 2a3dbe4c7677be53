/** Puts the fields that hold one of a few words in lower case, since people type `"Low"` too. */
export function lowerCaseKeywords(spec: unknown): void {
  if (typeof spec !== 'object' || spec === null) return;
  const fields = spec as Record<string, unknown>;
  for (const name of ['complexity', 'proof', 'status']) {
    const word = fields[name];
    if (typeof word === 'string') fields[name] = word.trim().toLowerCase();
  }
}
