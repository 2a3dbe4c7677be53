/** An instruction for a system prompt that teaches a model to write spec blocks. */
export const SPEC_FORMAT = `To propose a spec, put one JSON object in a fenced block tagged \`spec\` in your final answer, one block for each spec:

\`\`\`spec
{
  "title": "One line that names the change",
  "problem": "What is wrong or missing, and for whom.",
  "approach": "How to solve it, in a short paragraph.",
  "acceptance": ["A criterion that can be checked"],
  "files": ["path/of/a/file/to/change"],
  "complexity": "low"
}
\`\`\`

All six fields are required. "complexity" is "low", "medium" or "high". Optional fields:
- "checks": a list of shell commands that succeed only if the work is right.
- "proof": how the work is proven, beside the checks and a review.
  - "new-tests", the default, for any change of behaviour: a new or edited test must fail without the change, and the tests must catch small faults that are planted in the changed code.
  - "same-tests" for refactoring and upgrades: the old tests must pass unedited, and catch such faults.
  - "review" only for what a person must judge, such as wording, docs or looks, and for a change to tests alone, such as mending a flaky one. The owner is told that it is untested.
- "key": a short name, such as "schema", by which the other specs of this answer can name this one. Specs with keys are a plan: they are filed together, and the owner can approve and run them in one step.
- "after": a list of the specs whose code this one needs, or whose lines it edits: keys from this answer, or ids of existing specs. Its job starts on top of their results, and of all that those come after. Specs that do not name each other run side by side.
- "revises": the id of an existing spec that this one replaces. Repeat every field, not only the changed ones.

Write strict JSON, without comments or trailing commas. The id and the status are assigned for you. Every such block is filed as a proposal, so never write one as an illustration.`;
