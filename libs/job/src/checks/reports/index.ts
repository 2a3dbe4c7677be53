export { execWithReport, type ReportedRun } from './exec';
export { prepareReport, type PreparedReport } from './prepare';
export { idOf, type Report, type TestResult } from './report';
