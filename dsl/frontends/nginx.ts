import { FlagSet, objectOf } from '../flags/flag-set.js';
import { type Job, type Layer, plainProcess } from '../launch/job.js';
import { fixedPorts } from '../launch/ports.js';
import { address, httpUrl, joinText, logs, tempFolderOf, text, type Text } from '../launch/text.js';

const defaultImage = 'nginx:1.27.4';
const name = 'nginx';
const tempFolder = tempFolderOf(name);
const tempKinds = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'];

/** The nodes of the frontends behind nginx. None, if the job has no nginx or no second worker node. */
export function balancedNodes({ allocation, placement: { workerNodes, head } }: Job): number[] {
  const replicas = workerNodes.length > 1 ? (allocation.deployment.frontend.nginx?.replicas ?? 0) : 0;
  return workerNodes.filter((node) => node !== head).slice(0, replicas);
}

function configOf({ allocation }: Job, nodes: readonly number[]): Text {
  const header = allocation.deployment.frontend.nginx?.sessionAffinityHeader;
  const session = header && `$http_${header.toLowerCase().replace(/\W/g, '_')}`;
  // A replayed conversation can leave its connection idle for minutes.
  const keepalive = new FlagSet(objectOf(allocation.srt.frontend)).text('nginx_keepalive_timeout') ?? '600s';
  const lines = [
    'daemon off;',
    // In a container that remaps the user to root, there is no other user to become.
    'user root;',
    'worker_processes auto;',
    'error_log stderr;',
    text`pid ${tempFolder}/pid;`,
    'events { worker_connections 65535; multi_accept on; }',
    'http {',
    '  access_log off;',
    // Its own folders for these may be missing or read-only.
    ...tempKinds.map((kind) => text`  ${kind}_temp_path ${tempFolder}/${kind};`),
    '  client_max_body_size 45m;',
    `  keepalive_timeout ${keepalive};`,
    // Requests with no session must not all land on one frontend.
    ...(session ? [`  map ${session} $session { default ${session}; "" $request_id; }`] : []),
    '  upstream frontends {',
    ...(session ? ['    hash $session consistent;'] : []),
    ...nodes.map((node) => text`    server ${address(node)}:${fixedPorts.behindNginx};`),
    '    keepalive 512;',
    `    keepalive_timeout ${keepalive};`,
    '  }',
    '  server {',
    `    listen ${fixedPorts.api};`,
    '    location / {',
    '      proxy_pass http://frontends;',
    '      proxy_http_version 1.1;',
    '      proxy_set_header Connection "";',
    '      proxy_buffering off;',
    '      proxy_read_timeout 24h;',
    '      proxy_send_timeout 24h;',
    '    }',
    '  }',
    '}\n',
  ];
  return joinText(lines, '\n');
}

export function nginxLayer(job: Job, nodes: readonly number[]): Layer {
  const { head } = job.placement;
  const image = job.image(job.allocation.deployment.frontend.nginx?.image ?? defaultImage);
  const command = [['nginx', '-c', text`${logs}/nginx.conf`]];
  return {
    groups: [{ name, image, env: {}, args: [], setup: [], root: true }],
    files: [{ name: 'nginx.conf', text: configOf(job, nodes) }],
    phases: [
      {
        name,
        processes: [plainProcess(name, head, { ports: [fixedPorts.api], command, tempFolder })],
        ready: [{ label: 'nginx forwarding', url: httpUrl(head, fixedPorts.api, '/health'), of: [name] }],
      },
    ],
  };
}
