/** The build gives a script as its text. */
declare module "*.rts" {
  const text: string;
  export default text;
}

/** TypeScript cannot have the names of a page and of a worker at once. */
declare class FileReaderSync {
  readAsArrayBuffer(blob: Blob): ArrayBuffer;
}
