export { execConfined, type ExecOptions, type ExecResult, type Observation } from './exec';
export { canRead } from './file-rules';
export { clearLeftPlaceholders } from './placeholders';
export { probeSandbox, type SandboxStatus } from './probe';
