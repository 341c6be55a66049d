import type { ComponentChildren, VNode } from 'preact';
import { useId, useLayoutEffect, useRef } from 'preact/hooks';
import { Form } from '../forms/form.js';
import { Button } from './layout.js';

interface Props {
  title: string;
  /** The label of the button that goes ahead. */
  confirm: string;
  danger?: boolean;
  /** If it throws, the dialog stays and shows why. */
  onConfirm(): Promise<void>;
  onClose(): void;
  children: ComponentChildren;
}

/** A question to confirm. It is open for as long as it is rendered. */
export function Dialog({ title, confirm, danger, onConfirm, onClose, children }: Props): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  const close = (): void => dialog.current?.close();
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} aria-labelledby={id} onClose={onClose}>
      <h2 id={id}>{title}</h2>
      <Form onSubmit={(): Promise<void> => onConfirm().then(close)}>
        {children}
        <div class="row end">
          <Button onClick={close}>Go back</Button>
          <button type="submit" class={danger ? 'danger' : 'primary'}>
            {confirm}
          </button>
        </div>
      </Form>
    </dialog>
  );
}
