/** A file to write, at a `/`-separated path under the output folder. */
export interface GeneratedFile {
  readonly path: string;
  readonly text: string;
  readonly executable?: boolean;
}
