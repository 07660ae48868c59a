import { makersImage } from '../engines/images.js';
import { engines } from '../engines/index.js';
import { error, type Finding, warning } from '../finding.js';
import { withAliasResolved } from '../launch/paths.js';
import { gpuOf } from '../launch/placement.js';
import type { Allocation } from '../schema/allocation.js';
import type { Role } from '../schema/deployment.js';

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

export function* malformedImage(allocation: Allocation): Iterable<Finding> {
  for (const image of imagesOf(allocation)) {
    const isFile = /^\.?\/|\.(sq\w*|sif)$/.test(image);
    if (isFile || !/\s/.test(image)) continue;
    yield error(
      'image-reference',
      'image',
      `"${image}" holds a space, so no registry has it.`,
      'Give the reference alone.',
    );
  }
}

/** Each role with its image, where the cluster runs images. */
function* workerImages(allocation: Allocation): Iterable<[Role, string]> {
  if (allocation.cluster.containers === 'none') return;
  for (const role of allocation.deployment.roles)
    if (role.image) yield [role, withAliasResolved(allocation, role.image)];
}

const tagOf = (image: string): string => /:([^:/]+)$/.exec(image.replace(/@.*/, ''))?.[1] ?? '';

export function* otherEnginesImage(allocation: Allocation): Iterable<Finding> {
  const { engine, setupScript } = allocation.deployment;
  for (const [, image] of workerImages(allocation)) {
    const held = makersImage(image)?.engine;
    // A tag may name a second engine that the build holds, and a setup script may install one.
    if (!held || held === engine || tagOf(image).includes(engine)) continue;
    yield (setupScript ? warning : error)(
      'image-engine',
      'image',
      `${image} is ${engines[held].title}'s image, but the engine is ${engines[engine].title}.`,
      'Change the image or the engine.',
    );
  }
}

const word = (...words: string[]): RegExp => new RegExp(`(^|[^a-z])(${words.join('|')})`, 'i');
const architectures = { x86_64: word('x86_64', 'amd64'), aarch64: word('aarch64', 'arm64') };
/** In a private name, these may only say where the image was first used. */
const superchips = { aarch64: word('grace', 'g[bh][23]00') };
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
    const maker = makersImage(image);
    const stated = builtFor(image, architectures);
    const platforms = [
      [stated ?? (maker && builtFor(image, superchips)), role?.hardware ? undefined : cluster.arch, 'CPUs'],
      [maker?.vendor ?? builtFor(image, vendors), role && gpuOf(cluster, role)?.vendor, 'GPUs'],
    ];
    for (const [built, has, parts] of platforms) {
      if (!built || !has || built === has) continue;
      const remedy = "Use the matching build, or correct the cluster's profile.";
      // A tag that names a superchip may hold a build for each kind of CPU.
      yield (parts === 'CPUs' && !stated ? warning : error)(
        'image-platform',
        'image',
        `${image} is built for ${built} ${parts}, but ${cluster.name} has ${has}.`,
        remedy,
      );
    }
  }
}

/** The words for each generation of GPU, which fit both a tag and a cluster's `gpu.type`. */
const generations = {
  MI300: word('mi30[08x]', 'mi325', 'gfx942'),
  MI350: word('mi35[05x]', 'gfx950'),
  Hopper: word('hopper', 'g?h[12]00(?![0-9a-f])', 'sm_?90'),
  Blackwell: word('blackwell', '(?<![0-9])g?b[23]00(?![0-9a-f])', 'sm_?10[03]'),
};

export function* imageGeneration(allocation: Allocation): Iterable<Finding> {
  for (const [role, image] of workerImages(allocation)) {
    const built = builtFor(tagOf(image), generations);
    const gpu = gpuOf(allocation.cluster, role);
    const has = built && gpu && builtFor(gpu.type, generations);
    if (!has || has === built) continue;
    // These two tags are compiled for one generation. Other builds often have the kernels of several.
    const isCertain = makersImage(image) && /(^|-)mi3[05]x(-|$)/.test(tagOf(image));
    yield (isCertain ? error : warning)(
      'image-platform',
      'image',
      `The tag of ${image} names ${built} GPUs, but ${allocation.cluster.name} has ${gpu.type}.`,
      `Use the build for ${has}.`,
    );
  }
}
