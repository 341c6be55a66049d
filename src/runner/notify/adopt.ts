import { hasCode, messageOf } from '../../base/error.js';
import { namesOtherVariable } from './basic-environment.js';
import { log } from './log.js';
import { type Delivery, queueOf } from './outbox.js';
import { DeliveryQueue } from './queue.js';

/** Brings the deliveries whose deliverer is gone into this process's queue. `project` is the one that it works for. */
export function adoptAbandoned(stateDir: string, project: string): void {
  const queue = new DeliveryQueue(stateDir);
  const names = [...queue.outbox.heldNames(), ...queue.outbox.names()].sort();
  const abandoned = new Set([...new Set(names.map(queueOf))].filter((id) => queue.deliverers.isAbandoned(id)));
  for (const name of names.filter((each) => abandoned.has(queueOf(each)))) {
    try {
      adopt(queue, name, { stateDir, project });
    } catch (error) {
      // Another process was quicker.
      if (!hasCode(error, 'ENOENT')) throw error;
    }
  }
}

function adopt(queue: DeliveryQueue, name: string, { stateDir, project }: { stateDir: string; project: string }): void {
  const { outbox } = queue;
  let delivery: Delivery;
  try {
    delivery = outbox.readHeld(name) ?? outbox.read(name);
  } catch (error) {
    if (hasCode(error, 'ENOENT')) return;
    log(stateDir, `outbox/${name} cannot be read, and is dropped: ${messageOf(error)}`);
    outbox.removeHeld(name);
    outbox.remove(name);
    return;
  }
  const { target } = delivery;
  // One project's command must not see the variables of another.
  const basic = target.kind === 'command' && target.cwd !== project && delivery.queuedIn !== queue.id;
  if (basic && (delivery.needsProject || namesOtherVariable(target.command))) return;
  queue.add(() => outbox.move(name, queue.id, { ...delivery, basic }));
}
