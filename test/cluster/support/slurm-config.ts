import { userInfo } from 'node:os';
import { z } from 'zod';
import { standInFolder } from './stand-ins.js';

export interface SlurmOptions {
  /** Hosts named node1, node2 and so on, at 10.77.0.N, each with 8 GPUs. Default: 4. */
  readonly nodes?: number;
  /** Also run slurmdbd on MariaDB, so that sacct works. */
  readonly accounting?: boolean;
  readonly firstJobId?: number;
  /** Allocate memory too, at 1 GiB for each CPU unless a job asks. */
  readonly memory?: boolean;
  /** Of each node. Default: 256. */
  readonly cpus?: number;
  /** Of node1, node2 and so on. Default: GPUs of no type. */
  readonly gpuTypes?: readonly string[];
  /** How long Slurm's commands wait for the controller. Default: 60 seconds, since a busy machine is not a dead one. */
  readonly messageTimeout?: number;
}

/** The machine's own Slurm is 22.05. */
export const slurmRelease = z.enum(['24.11', '22.05']).default('24.11').parse(process.env.BENCHSMITH_SLURM);

/** The machine's own Bash is 5.2. RHEL 8 has 4.4, the oldest that a job supports. */
export const bashRelease = z.enum(['5.2', '4.4']).default('5.2').parse(process.env.BENCHSMITH_BASH);

export const defaultOptions: Required<SlurmOptions> = {
  nodes: 4,
  accounting: false,
  firstJobId: 1,
  memory: false,
  cpus: 256,
  gpuTypes: [],
  messageTimeout: 60,
};

const user = userInfo().username;

const accountingSettings = `
AccountingStorageType=accounting_storage/slurmdbd
AccountingStorageHost=localhost
AccountingStoragePass=/slurm/munge.socket`;

const eachNode = (nodes: number, line: (number: number) => string) =>
  Array.from({ length: nodes }, (_, index) => `${line(index + 1)}\n`).join('');

const slurmConf = ({
  nodes,
  accounting,
  firstJobId,
  memory,
  cpus,
  gpuTypes,
  messageTimeout,
}: Required<SlurmOptions>) => `
ClusterName=test
FirstJobId=${firstJobId}
SlurmctldHost=login
SlurmUser=${user}
SlurmdUser=${user}
AuthInfo=socket=/slurm/munge.socket
StateSaveLocation=/slurm/state
SlurmctldLogFile=/slurm/slurmctld.log
SlurmctldPidFile=/slurm/slurmctld.pid
SlurmdSpoolDir=/slurm/%n.spool
SlurmdLogFile=/slurm/%n.log
SlurmdPidFile=/slurm/%n.pid
TmpFS=/local
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
TaskEpilog=${standInFolder}/container-exit.sh
SelectType=select/cons_tres
SelectTypeParameters=${memory ? 'CR_Core_Memory\nDefMemPerCPU=1024' : 'CR_Core'}
# Nodes may claim more than the machine has.
SlurmdParameters=config_overrides
# Start jobs at once. Only the backfill scheduler starts heterogeneous ones.
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1,bf_interval=1
MessageTimeout=${messageTimeout}
BatchStartTimeout=120
ReturnToService=2
GresTypes=gpu
NodeName=DEFAULT CPUs=${cpus} RealMemory=4000000
${eachNode(nodes, (n) => `NodeName=node${n} Gres=${['gpu', ...gpuTypes.slice(n - 1, n), 8].join(':')}`)}
PartitionName=main Nodes=ALL Default=YES${accounting ? accountingSettings : ''}
`;

const slurmdbdConf = `
DbdHost=localhost
SlurmUser=${user}
AuthInfo=socket=/slurm/munge.socket
LogFile=/slurm/slurmdbd.log
PidFile=/slurm/slurmdbd.pid
StorageType=accounting_storage/mysql
StorageHost=127.0.0.1
`;

/** What the cluster's /slurm folder starts with. */
export function slurmFiles(options: Required<SlurmOptions>): Record<string, string> {
  const { nodes, gpuTypes } = options;
  const typeOf = (n: number) => (gpuTypes[n - 1] ? `Type=${gpuTypes[n - 1]} ` : '');
  return {
    'slurm.conf': slurmConf(options),
    'slurmdbd.conf': slurmdbdConf,
    ...(slurmRelease === '24.11' && { 'cgroup.conf': 'CgroupPlugin=disabled\n' }),
    'gres.conf': eachNode(nodes, (n) => `NodeName=node${n} Name=gpu ${typeOf(n)}File=/slurm/gpu[1-8]`),
    hosts: `127.0.0.1 localhost\n10.77.0.254 login\n${eachNode(nodes, (n) => `10.77.0.${n} node${n}`)}`,
    'sys-class/devices/eth0/operstate': 'up\n',
  };
}
