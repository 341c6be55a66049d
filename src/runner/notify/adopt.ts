import { hasCode, messageOf } from '../../base/error.js';
import { namesOtherVariable } from './basic-environment.js';
import { Lane } from './lane.js';
import { log } from './log.js';
import { type Delivery, laneOf } from './outbox.js';

/** Brings the deliveries whose deliverer is gone into this process's lane. `project` is the one that it works for. */
export function adoptAbandoned(stateDir: string, project: string): void {
  const lane = new Lane(stateDir);
  const names = [...lane.outbox.heldNames(), ...lane.outbox.names()].sort();
  const abandoned = new Set([...new Set(names.map(laneOf))].filter((id) => lane.deliverers.isAbandoned(id)));
  for (const name of names.filter((each) => abandoned.has(laneOf(each)))) {
    try {
      adopt(lane, name, { stateDir, project });
    } catch (error) {
      // Another process was quicker.
      if (!hasCode(error, 'ENOENT')) throw error;
    }
  }
}

function adopt(lane: Lane, name: string, { stateDir, project }: { stateDir: string; project: string }): void {
  const { outbox } = lane;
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
  const basic = target.kind === 'command' && target.cwd !== project && delivery.queuedIn !== lane.id;
  if (basic && (delivery.needsProject || namesOtherVariable(target.command))) return;
  lane.add(() => outbox.move(name, lane.id, { ...delivery, basic }));
}
