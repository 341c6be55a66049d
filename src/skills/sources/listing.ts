/** A skill that a source offers. */
export interface Listing {
  name: string;
  description: string;
  version?: string;
  tags: string[];
  /** What to give to `ray skill install`. */
  source: string;
  /** Missing where the source does not say. */
  hasCode?: boolean;
  submittedBy?: string;
  /** ISO 8601, as is `dateModified`. */
  dateAdded?: string;
  dateModified?: string;
  broken?: string;
}
