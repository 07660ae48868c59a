import { error, type Finding, warning } from '../finding.js';
import { withAliasResolved } from '../launch/paths.js';
import { gpuOf } from '../launch/placement.js';
import type { Allocation } from '../schema/allocation.js';

function imagesOf(allocation: Allocation): Set<string> {
  const { cluster, deployment, client } = allocation;
  if (cluster.containers === 'none') return new Set();
  const users = [...deployment.roles, deployment.frontend, ...deployment.services, client];
  return new Set(users.flatMap(({ image }) => (image ? withAliasResolved(allocation, image) : [])));
}

/** Words in a tag that hold digits but name the platform, not the build. */
const platformWords = /(cu|cuda|rocm|ubuntu|py|mi|gfx|sm|arm|amd|aarch|x86_)\d[\d.]*/g;

export function* mutableImage(allocation: Allocation): Iterable<Finding> {
  for (const image of imagesOf(allocation)) {
    if (/^\.?\/|@sha256:/.test(image)) continue;
    const tag = /:([^:/]+)$/.exec(image)?.[1] ?? '';
    // A version, a date or a commit.
    if (/\d\.\d|\d{4}|[0-9a-f]{7}/.test(tag.replace(platformWords, ''))) continue;
    yield warning(
      'mutable-image',
      'image',
      tag
        ? `The tag of ${image} names no version, date or commit.`
        : `${image} has no tag, and is no alias of the cluster's.`,
      'Clusters cache an image by its name, so each may run a different build. Use a fixed tag or an @sha256 digest.',
    );
  }
}

const word = (...words: string[]): RegExp => new RegExp(`(^|[^a-z])(${words.join('|')})`, 'i');
const architectures = { x86_64: word('x86_64', 'amd64'), aarch64: word('aarch64', 'arm64') };
const vendors = { amd: word('rocm'), nvidia: word('cu\\d\\d', 'cuda\\d') };

/** The one key whose words an image's own name holds. */
function builtFor(image: string, words: Readonly<Record<string, RegExp>>): string | undefined {
  const name = image.replace(/^.*\/|@.*$/g, '');
  const matches = Object.keys(words).filter((key) => words[key]?.test(name));
  return matches.length === 1 ? matches[0] : undefined;
}

export function* imagePlatform(allocation: Allocation): Iterable<Finding> {
  const { cluster, deployment } = allocation;
  for (const image of imagesOf(allocation)) {
    // Only workers need the GPUs, and a role on other hardware may have another CPU too.
    const role = deployment.roles.find((each) => each.image && withAliasResolved(allocation, each.image) === image);
    const platforms = [
      [builtFor(image, architectures), role?.hardware ? undefined : cluster.arch, 'CPUs'],
      [builtFor(image, vendors), role && gpuOf(cluster, role)?.vendor, 'GPUs'],
    ];
    for (const [built, has, parts] of platforms) {
      if (!built || !has || built === has) continue;
      const remedy = "Use the matching build, or correct the cluster's profile.";
      yield error(
        'image-platform',
        'image',
        `${image} is built for ${built} ${parts}, but ${cluster.name} has ${has}.`,
        remedy,
      );
    }
  }
}
