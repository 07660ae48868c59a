/** Brings dist/ up to date once, so that tests which run the command line do not race to do it. */
export default async function build() {
  await import('../../cli/build.js');
}
