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
  /** How long Slurm's commands wait for the controller. Default: 60 seconds, since a busy machine is not a dead one. */
  readonly messageTimeout?: number;
}

/** The machine's own Slurm is 22.05. */
export const slurmRelease = z.enum(['24.11', '22.05']).default('24.11').parse(process.env.BENCHSMITH_SLURM);

const user = userInfo().username;

const accountingSettings = `
AccountingStorageType=accounting_storage/slurmdbd
AccountingStorageHost=localhost
AccountingStoragePass=/slurm/munge.socket`;

const slurmConf = ({ nodes, accounting, firstJobId, memory, messageTimeout }: Required<SlurmOptions>) => `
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
NodeName=node[1-${nodes}] CPUs=256 RealMemory=4000000 Gres=gpu:8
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
  const hosts = Array.from({ length: options.nodes }, (_, index) => `10.77.0.${index + 1} node${index + 1}\n`);
  return {
    'slurm.conf': slurmConf(options),
    'slurmdbd.conf': slurmdbdConf,
    ...(slurmRelease === '24.11' && { 'cgroup.conf': 'CgroupPlugin=disabled\n' }),
    'gres.conf': 'Name=gpu File=/slurm/gpu[1-8]\n',
    hosts: `127.0.0.1 localhost\n10.77.0.254 login\n${hosts.join('')}`,
    'sys-class/devices/eth0/operstate': 'up\n',
  };
}
