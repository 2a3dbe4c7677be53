import { messageOf } from '@citadel/plain-text';
import { TriangleAlert } from 'lucide-react';
import { Component, type ReactNode } from 'react';

/** What is wrong, in the words of whatever found it. */
export function Problems({ of }: { of: (string | undefined)[] }) {
  return [...new Set(of)].filter(Boolean).map((problem) => (
    <p key={problem} className="problem verbatim" role="alert">
      <TriangleAlert /> {problem}
    </p>
  ));
}

/** Keeps what cannot be drawn, such as a file of an unknown shape, from blanking the whole page. */
export class Boundary extends Component<{ children: ReactNode }, { problem?: string }> {
  override state: { problem?: string } = {};

  static getDerivedStateFromError(error: unknown) {
    return { problem: `This part cannot be shown: ${messageOf(error)}` };
  }

  override render() {
    return this.state.problem ? <Problems of={[this.state.problem]} /> : this.props.children;
  }
}
