export { execConfined, type ExecOptions, type ExecResult } from './exec';
export { canRead } from './file-rules';
export { clearLeftPlaceholders } from './placeholders';
export { probeSandbox, type SandboxStatus } from './probe';
