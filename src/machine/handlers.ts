/** Where a failure goes: to the state's `on_error`, else to its manifest's. */
export interface Handlers {
  own?: string;
  workflow?: string;
}
