import type { Changes, FileChange } from './evidence';

/** Changed paths that deserve a second look, for one and the same reason. */
export interface ChangeWarning {
  /** What stands before a list of the paths. */
  text: string;
  /** What stands beside one of them. */
  tag: string;
  paths: string[];
  /** What the owner can do about it. */
  mend?: string;
  /** Whether it speaks against the merge, or is only worth a glance. */
  weight: 'trouble' | 'remark';
}

const EDITOR_FILE = /(^|\/)\.(vscode|idea)\//i;

/** The files as git lists them: a rename is one file, with only the lines that differ. */
export function withRenames(files: readonly FileChange[]): FileChange[] {
  const oldNames = new Set(files.map(({ renamed }) => renamed?.from));
  return files
    .filter(({ path }) => !oldNames.has(path))
    .map((file) => {
      const { added, removed } = file.renamed ?? file;
      return { ...file, added, removed };
    });
}

/** Such as "3 files, +12 −4". */
export function changeTotal(files: readonly FileChange[]): string {
  const all = withRenames(files);
  const sum = (key: 'added' | 'removed') => all.reduce((total, file) => total + file[key], 0);
  return `${all.length} file${all.length === 1 ? '' : 's'}, +${sum('added')} −${sum('removed')}`;
}

/** The gravest first. A secret is not among them, since it is why the job did not pass. */
export function warningsAbout(changes: Changes): ChangeWarning[] {
  const all: ChangeWarning[] = [
    {
      text: 'Written but ignored, so lost on Merge',
      tag: 'lost on Merge',
      paths: changes.leftOut ?? [],
      mend: 'To keep a file, list it in the spec.',
      weight: 'trouble',
    },
    {
      text: "Changes Citadel's config",
      tag: "Citadel's config",
      paths: changes.citadelConfig,
      weight: 'trouble',
    },
    {
      text: 'Changes check scripts',
      tag: 'changes a check',
      paths: changes.checkScripts,
      weight: 'trouble',
    },
    {
      text: 'Changes editor settings, which can run code when you open the project',
      tag: 'editor settings',
      paths: changes.files.map(({ path }) => path).filter((path) => EDITOR_FILE.test(path)),
      weight: 'trouble',
    },
    {
      text: "Outside the spec's list",
      tag: 'not in the spec',
      paths: changes.outsideSpec,
      weight: 'remark',
    },
    { text: 'Listed but unchanged', tag: 'unchanged', paths: changes.unchanged, weight: 'remark' },
  ];
  return all.filter(({ paths }) => paths.length > 0);
}
