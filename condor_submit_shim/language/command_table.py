"""Every submit command of HTCondor 10 to 25.14, and all that we know about it.

This is text because a submission looks up only a few rows, and a string loads at no cost.
tests/language/test_command_table.py holds each row against the real binary.

A row has the command; its kind, which commands.py explains; its attribute, with any others that hold
the same value; and its other spellings, in the order in which they count. With none given, the
attribute's name is one, and `-` is none. The columns that few rows use follow a bar, by name:

files, words  A list. In `files` only commas separate, and in `words` white space too.
formula       An expression that is meant to be evaluated later. Rules see its text.
integer       An expression that the real binary evaluates at once, and that must give a whole number.
unit=         A size, in this unit if it names none.
codes=        Numbers or words that stand for another word.
path          It names files on the submit host; with `from-cwd`, not relative to initialdir.
mapped        The `paths` action looks for Windows paths in it.
absent=       What it means if it is not given. `all` is every new file.
feeds=        Other commands that HTCondor works into the same value.
clause=       The GPU property that it limits, unless require_gpus mentions that property.
rivals=       A job may give only one of it and these. The `usual` one goes with their attribute.
beats=        HTCondor ignores this flag beside it, so a job with the flag gets no default.
yields=       It would change what these commands, or `-spool`, say; so a job with one gets no default.
needs=        `transfer`: it contradicts should_transfer_files = NO.
alone, also=  It has a say in its own attributes alone, or also in these, and in no others.
derives       Although its text gives its attribute, HTCondor derives more from it.
sized         It has a say in the sizes that HTCondor takes from a cluster's first job.
lasting       The daemons act on its attribute's mere presence, so `undefined` cannot take it back.
factory       It makes a cluster a job factory.
unasked       Our own dry runs leave it out: a factory's prints no jobs, and tokens would be fetched.
as-written    HTCondor works it over, and its attribute still holds what the user wrote.
spares-dagman It would stop a whole DAG, so a rule gives it to DAGMan's own job only on purpose.
filled=       HTCondor gives its attribute this value if the job gives none, so an ad cannot tell the two
              apart. Without a value, it varies, or a value that the job gives may leave no attribute.
blank=        The same, for a value that hardly anyone writes. In an ad, it counts as not given.
shapes        Its attribute has a say in the requirements that HTCondor adds.
private       Its value stays out of the audit record.
since=        An older condor_submit takes it for a plain macro.
"""

COMMANDS = """
accounting_group                  text   AcctGroup,AccountingGroup accountinggroup
    | also=AcctGroupUser,MaxJobRetirementTime beats=nice_user
accounting_group_user             string AcctGroupUser             | also=AccountingGroup
allow_arguments_v1                text   -                         | private
allow_environment_v1              other  -                         | private
allowed_execute_duration          expr   AllowedExecuteDuration    | spares-dagman
allowed_job_duration              expr   AllowedJobDuration        | spares-dagman
append_files                      string AppendFiles
arc_application                   string ArcApplication            | derives
arc_data_staging                  text   ArcDataStaging
arc_resources                     text   ArcResources
arc_rsl                           text   ArcRSL
arc_rte                           text   ArcRte
arguments                         text   Arguments,Args           args
    | mapped rivals=arguments2 usual alone private blank=""
arguments2                        text   Arguments,Args           - | rivals=arguments private blank=""
aws_access_key_id_file            string EC2AccessKeyId           - | derives
aws_region                        string AWSRegion
aws_secret_access_key_file        string EC2SecretAccessKey       - | private derives
azure_admin_key                   text   AzureAdminKey
azure_admin_username              text   AzureAdminUsername
azure_auth_file                   text   AzureAuthFile
azure_image                       text   AzureImage
azure_location                    text   AzureLocation
azure_size                        text   AzureSize
batch_extra_submit_args           string BatchExtraSubmitArgs      | private derives
batch_id                          quoted JobBatchId
batch_name                        quoted JobBatchName
batch_project                     string BatchProject
batch_queue                       string BatchQueue
batch_runtime                     other  BatchRuntime
buffer_block_size                 expr   BufferBlockSize           | filled
buffer_files                      expr   BufferFiles
buffer_size                       expr   BufferSize                | filled
checkpoint_destination            string CheckpointDestination     | derives
checkpoint_exit_code              int    SuccessCheckpointExitCode | derives
cloud_label_names                 text   CloudLabelNames           | filled
compress_files                    string CompressFiles
concurrency_limits                string ConcurrencyLimits        -
    | words rivals=concurrency_limits_expr usual
concurrency_limits_expr           other  ConcurrencyLimits        - | formula rivals=concurrency_limits
container_image                   text   ContainerImage
    | path rivals=docker_image usual as-written spares-dagman shapes
container_is_common               bool   ContainerIsCommon         | derives
container_service_names           text   ContainerServiceNames     | words shapes
container_target_dir              quoted ContainerTargetDir        | derives
copy_to_spool                     other  CopyToSpool               | filled
core_size                         int    CoreSize                  | filled
cron_day_of_month                 text   CronDayOfMonth            | lasting shapes
cron_day_of_week                  text   CronDayOfWeek             | lasting shapes
cron_hour                         text   CronHour                  | lasting shapes
cron_minute                       text   CronMinute                | lasting shapes
cron_month                        text   CronMonth                 | lasting shapes
cuda_version                      text   CUDAVersion               | shapes
dag_node_name                     string DAGNodeName
dagman_job_id                     int    DAGManJobId
dagman_log                        text   DAGManNodesLog            | path
deferral_prep_time other DeferralPrepTime cron_prep_time,cronpreptime,deferral_prep_time,deferralpreptime
    | shapes filled
deferral_time                     other  DeferralTime              | lasting shapes
deferral_window other DeferralWindow cron_window,cronwindow,deferral_window,deferralwindow | shapes filled
delegate_job_gsi_credentials_lifetime other  DelegateJobGSICredentialsLifetime | private
description                       string JobDescription
disk_usage                        other  DiskUsage                 | unit=KiB sized filled
docker_image                      text   DockerImage
    | rivals=container_image as-written spares-dagman shapes
docker_network_type               string DockerNetworkType         | derives
docker_override_entrypoint        bool   DockerOverrideEntrypoint  | since=23.6 shapes
docker_pull_policy                string DockerPullPolicy          | since=10.2 shapes
docker_send_credentials           bool   DockerSendCredentials     | private shapes
dont_encrypt_input_files          string DontEncryptInputFiles     | files derives
dont_encrypt_output_files         string DontEncryptOutputFiles    | files derives
ec2_access_key_id                 text   EC2AccessKeyId           -
ec2_ami_id                        text   EC2AmiID
ec2_availability_zone             text   EC2AvailabilityZone
ec2_block_device_mapping          text   EC2BlockDeviceMapping
ec2_ebs_volumes                   text   EC2ElasticBlockStorageVolumes
ec2_elastic_ip                    text   EC2ElasticIp
ec2_iam_profile_arn               text   EC2IamProfileArn
ec2_iam_profile_name              text   EC2IamProfileName
ec2_instance_type                 text   EC2InstanceType
ec2_keypair                       text   EC2KeyPair               ec2keypair,ec2_keyp_air
ec2_keypair_file                  text   EC2KeyPairFile           ec2keypairfile,ec2_key_pair_file
ec2_parameter_names               text   EC2ParamNames
ec2_secret_access_key             text   EC2SecretAccessKey       - | private
ec2_security_groups               text   EC2SecurityGroups
ec2_security_ids                  text   EC2SecurityIDs
ec2_spot_price                    text   EC2SpotPrice
ec2_tag_names                     text   EC2TagNames
ec2_user_data                     text   EC2UserData               | private
ec2_user_data_file                text   EC2UserDataFile           | private
ec2_vpc_ip                        text   EC2VpcIp
ec2_vpc_subnet                    text   EC2VpcSubnet
email_attributes                  text   EmailAttributes           | words
encrypt_execute_directory         bool   EncryptExecuteDirectory   | derives absent=false
encrypt_input_files               string EncryptInputFiles         | files derives
encrypt_output_files              string EncryptOutputFiles        | files derives
env                               text   Env,Environment          -
    | rivals=environment,environment2 private blank=""
environment                       text   Environment,Env          -
    | rivals=env,environment2 usual alone private blank=""
environment2                      text   Environment,Env          -
    | rivals=environment,env private blank=""
erase_output_and_error_on_restart bool   EraseOutputAndErrorOnRestart
error                             text   Err                      stderr
    | path mapped also=TransferErr,TransferOutputRemaps,StreamErr as-written blank="/dev/null"
executable                        text   Cmd                       | path from-cwd mapped sized filled
fetch_files                       string FetchFiles
file_remaps                       expr   FileRemaps
gce_account                       text   GceAccount
gce_auth_file                     text   GceAuthFile
gce_image                         text   GceImage
gce_json_file                     text   GceJsonFile
gce_machine_type                  text   GceMachineType
gce_metadata                      string GceMetadata               | derives
gce_metadata_file                 text   GceMetadataFile
gce_preemptible                   other  GcePreemptible
getenv                            other  -                        get_env | words also=Environment,Env private
globus_rematch                    other  Rematch
globus_resubmit                   other  GlobusResubmit
globus_rsl                        string GlobusRSL                 | derives
gpus_maximum_capability           other  GPUsMaxCapability         | clause=Capability,<= since=23.5 shapes
gpus_minimum_capability           other  GPUsMinCapability         | clause=Capability,>= since=23.5 shapes
gpus_minimum_memory               other  GPUsMinMemory
    | unit=MiB clause=GlobalMemoryMb,>= since=23.5 shapes
gpus_minimum_runtime              other  GPUsMinRuntime            | clause=MaxSupportedVersion,>= since=23.5
    | shapes
grid_resource                     text   GridResource
gs_access_key_id_file             string EC2AccessKeyId           - | derives
gs_secret_access_key_file         string EC2SecretAccessKey       - | private derives
hold                              other  -
hold_kill_sig                     text   HoldKillSig
    | codes=1:sighup,2:sigint,3:sigquit,9:sigkill,10:sigusr1,12:sigusr2,15:sigterm
image_size                        other  ImageSize                 | unit=KiB sized filled
initialdir                        text   Iwd                      iwd,initial_dir,job_iwd
    | path from-cwd mapped filled
input                             text   In                       stdin
    | path mapped also=TransferIn,StreamIn,DiskUsage,TransferInputSizeMB as-written blank="/dev/null"
interactive_args                  text   -                         | private
interactive_executable            text   -
jar_files                         string JarFiles                  | files path derives
java_vm_args                      text   JavaVMArgs,JavaVMArguments -
    | rivals=java_vm_arguments,java_vm_arguments2 private
java_vm_arguments                 text   JavaVMArgs,JavaVMArguments
    | rivals=java_vm_args,java_vm_arguments2 usual private
java_vm_arguments2                text   JavaVMArgs,JavaVMArguments -
    | rivals=java_vm_arguments,java_vm_args private
job_ad_information_attrs          string JobAdInformationAttrs     | words
job_lease_duration                other  JobLeaseDuration          | filled
job_machine_attrs                 string JobMachineAttrs           | words
job_machine_attrs_history_length  int    JobMachineAttrsHistoryLength
job_max_vacate_time               expr   JobMaxVacateTime
jobset                            text   JobSetName
keep_claim_idle                   expr   KeepClaimIdle
kill_sig                          text   KillSig
    | filled codes=1:sighup,2:sigint,3:sigquit,9:sigkill,10:sigusr1,12:sigusr2,15:sigterm
kill_sig_timeout                  other  KillSigTimeout
leave_in_queue                    other  LeaveJobInQueue           | formula absent=false filled yields=-spool
load_profile                      bool   LoadProfile
local_files                       string LocalFiles
log                               text   UserLog                   | path mapped alone
log_xml                           bool   UserLogUseXML
machine_count                     other  MaxHosts,MinHosts        machinecount,node_count,nodecount | filled
manifest                          bool   ManifestDesired
manifest_dir                      string ManifestDir
match_list_length                 int    LastMatchListLength
max_idle                          other  JobMaterializeMaxIdle    jobmaterializemaxidle,materialize_max_idle
    | unasked factory
max_job_retirement_time           expr   MaxJobRetirementTime
max_materialize                   other  JobMaterializeLimit       | unasked factory
max_retries                       other  JobMaxRetries             | as-written yields=on_exit_remove
max_transfer_input_mb             expr   MaxTransferInputMB
max_transfer_output_mb            expr   MaxTransferOutputMB
mount_under_scratch               quoted MountUnderScratch         | words since=24.3
next_job_start_delay              expr   NextJobStartDelay
nice_user                         other  -                        niceuser
noop_job                          expr   IsNoopJob                 | formula absent=false
noop_job_exit_code                expr   NoopJobExitCode
noop_job_exit_signal              expr   NoopJobExitSignal
nordugrid_rsl                     text   NordugridRSL
notification                      other  JobNotification
    | codes=0:never,1:always,2:complete,3:error alone filled=0
notify_user                       string NotifyUser
on_evict_checks                   other  TransformOnEvict
on_exit_hold                      expr   OnExitHold                | formula absent=false
on_exit_hold_reason               expr   OnExitHoldReason          | formula
on_exit_hold_subcode              expr   OnExitHoldSubCode         | formula
on_exit_remove                    other  OnExitRemove
    | formula absent=true feeds=max_retries,retry_until,success_exit_code filled
    | yields=max_retries,retry_until,success_exit_code
output                            text   Out                      stdout
    | path mapped also=TransferOut,TransferOutputRemaps,StreamOut as-written blank="/dev/null"
output_destination                string OutputDestination         | derives
output_directory                  text   OutputDirectory           | path
parallel_script_shadow            string ParallelScriptShadow
parallel_script_starter           string ParallelScriptStarter
periodic_hold                     expr   PeriodicHold              | formula absent=false
periodic_hold_reason              expr   PeriodicHoldReason        | formula
periodic_hold_subcode             expr   PeriodicHoldSubCode       | formula
periodic_release                  expr   PeriodicRelease           | formula absent=false
periodic_remove                   expr   PeriodicRemove            | formula absent=false
periodic_vacate                   expr   PeriodicVacate            | formula absent=false since=23.2
preserve_relative_paths           bool   PreserveRelativePaths     | derives
primary_unix_group                string PrimaryUnixGroup          | since=24.2
priority                          expr   JobPrio                  jobprio,prio | integer filled=0
project_name                      text   ProjectName               | as-written since=25.4
public_input_files                text   PublicInputFiles          | files path
rank                              expr   Rank                     preferences | formula filled=0.0
remote_initialdir                 string RemoteIwd
remote_universe                   other  Remote_JobUniverse
remove_kill_sig                   text   RemoveKillSig
    | codes=1:sighup,2:sigint,3:sigquit,9:sigkill,10:sigusr1,12:sigusr2,15:sigterm
request_cpus                      expr   RequestCpus               | filled=1
request_disk                      KiB    RequestDisk               | feeds=retry_request_disk alone
    | blank=undefined
request_gpus                      expr   RequestGPUs
request_memory                    MiB    RequestMemory
    | feeds=retry_request_memory,retry_request_memory_max,retry_request_memory_increase alone blank=128
require_gpus                      other  RequireGPUs
    | formula absent=true
    | feeds=gpus_minimum_memory,gpus_minimum_capability,gpus_maximum_capability,gpus_minimum_runtime lasting
    | shapes
requirements                      expr   Requirements             - | formula absent=true derives filled
retry_request_disk                other  -                         | unit=KiB since=25.10
retry_request_memory              other  -
    | unit=MiB since=25.2 yields=retry_request_memory_max,retry_request_memory_increase
retry_request_memory_increase     other  -                         | unit=MiB since=25.2
retry_request_memory_max          other  -                         | unit=MiB since=25.2
retry_until                       other  -
    | formula absent=false yields=on_exit_remove
rootdir                           text   RootDir                  -
run_as_owner                      bool   RunAsOwner
s3_access_key_id_file             string EC2AccessKeyId           - | derives
s3_secret_access_key_file         string EC2SecretAccessKey       - | private derives
scitokens_file                    text   ScitokensFile             | path private
shell                             text   -                         | private sized since=24.7
should_transfer_files             text   ShouldTransferFiles shouldtransferfiles,should_transfer_files
    | codes=true:yes,false:no filled shapes
skip_filechecks                   other  -
skip_if_dataflow                  bool   SkipIfDataflow
stack_size                        expr   StackSize
starter_debug                     quoted JobStarterDebug           | since=23.4
starter_log                       text   JobStarterLog
stream_error                      other  StreamErr                 | filled
stream_input                      other  StreamIn                  | filled
stream_output                     other  StreamOut                 | filled
submit_event_notes                string SubmitEventNotes
submit_event_notes_attrs          string SubmitEventNotesAttrs     | since=25.11
submit_event_user_notes           string SubmitEventUserNotes
success_exit_code                 other  JobSuccessExitCode        | yields=on_exit_remove
suspend_job_at_exec               other  SuspendJobAtExec
tool_daemon_args                  text   ToolDaemonArgs,ToolDaemonArguments -
    | rivals=tool_daemon_arguments,tool_daemon_arguments2 private shapes
tool_daemon_arguments             text   ToolDaemonArgs,ToolDaemonArguments
    | rivals=tool_daemon_args,tool_daemon_arguments2 usual private shapes
tool_daemon_arguments2            text   ToolDaemonArgs,ToolDaemonArguments -
    | rivals=tool_daemon_arguments,tool_daemon_args private shapes
tool_daemon_cmd                   text   ToolDaemonCmd             | shapes
tool_daemon_error                 text   ToolDaemonError           | shapes
tool_daemon_input                 text   ToolDaemonInput           | shapes
tool_daemon_output                text   ToolDaemonOutput          | shapes
transfer_checkpoint_files         string TransferCheckpoint        | files absent=all derives
transfer_common_input             text   CommonInputFiles         commoninputfiles,common_input_files
    | files path shapes
transfer_container                bool   TransferContainer         | derives
transfer_error                    other  TransferErr               | filled shapes
transfer_executable               other  TransferExecutable        | shapes filled
transfer_input                    other  TransferIn                | filled shapes
transfer_input_files              text   TransferInput            transferinputfiles
    | files path mapped needs=transfer also=DiskUsage,TransferInputSizeMB,Requirements as-written shapes
transfer_output                   other  TransferOut               | filled shapes
transfer_output_files             text   TransferOutput           transferoutputfiles
    | files mapped absent=all needs=transfer alone shapes
transfer_output_remaps            text   TransferOutputRemaps      | path shapes
transfer_plugins                  string TransferPlugins           | derives
ulog_execute_attrs                string UserLogExecuteEventAttrs  | words since=10.5
universe                          other  JobUniverse
    | codes=5:vanilla,7:scheduler,9:grid,10:java,11:parallel,12:local,13:vm sized spares-dagman filled shapes
use_oauth_services                text   OAuthServicesNeeded      useoauthservices | words unasked
use_scitokens                     other  -                        use_scitoken | private
use_x509userproxy                 other  -
vm_checkpoint                     other  JobVMCheckpoint           | shapes filled
vm_disk                           text   VMPARAM_vm_Disk          - | shapes
vm_macaddr                        text   JobVM_MACADDR             | shapes
vm_memory                         other  JobVMMemory              - | unit=MiB sized shapes
vm_networking                     other  JobVMNetworking           | shapes filled
vm_networking_type                text   JobVMNetworkingType       | shapes
vm_no_output_vm                   other  VMPARAM_No_Output_VM     - | shapes
vm_type                           text   JobVMType                 | shapes
vm_vcpus                          other  JobVM_VCPUS              - | shapes filled
vm_vnc                            other  JobVMVNCConsole           | shapes filled
vmware_dir                        text   VMPARAM_VMware_Dir       -
vmware_should_transfer_files      other  VMPARAM_VMware_Transfer  -
vmware_snapshot_disk              other  VMPARAM_VMware_SnapshotDisk -
want_graceful_removal             expr   WantGracefulRemoval       | formula
want_io_proxy                     bool   WantIOProxy               | derives
want_job_networking               bool   WantJobNetworking         | derives
wantnametag                       other  -
wantparallelscheduling            other  WantParallelScheduling   - | filled
when_to_transfer_output           text   WhenToTransferOutput whentotransferoutput,when_to_transfer_output
    | needs=transfer filled shapes
x509userproxy                     text   x509userproxy            - | path
xen_initrd                        text   VMPARAM_Xen_Initrd       -
xen_kernel                        text   VMPARAM_Xen_Kernel       -
xen_kernel_params                 text   VMPARAM_Xen_Kernel_Params -
xen_root                          text   VMPARAM_Xen_Root         -
"""

# The formulas that HTCondor's versions give a job without the request.
# Unless one holds a list, it is spelled as ClassAd's unparse() prints it.
DEFAULT_REQUESTS = {
    "request_memory": ["ifThenElse(MemoryUsage isnt undefined,MemoryUsage,(ImageSize + 1023) / 1024)"],
    "request_disk": ["DiskUsage", "max({1024, (TransferInputSizeMB + 1) * 1.25}) * 1024"],
}

# What else HTCondor may put into a job's ad, or looks for in it. Each also stands for longer names.
OTHER_ATTRIBUTES = """
Cloud Cluster Committed Condor Container Cumulative CurrentHosts EC2 EnteredCurrentStatus EnvDelim
ExecutableSize Exit FileSystemDomain Hold Interactive Job KillSig LastSuspensionTime Max MinHosts MyType
Num Orig Owner ProcId QDate Remote Request Require RootDir ScheddInterval SendCredential Should SubmitVersion
TargetType TotalSuspensions Transfer Transform User VM WantContainer WantDocker WantFTOnCheckpoint
WantSIF WantSandbox x509
"""

# What the schedd gives a job, and what HTCondor updates as it runs. Each also stands for longer names.
FROM_THE_SCHEDD = "AuthToken EnteredCurrentStatus GlobalJobId OsUser QDate ScheddBday TotalSubmitProcs"
UPDATED = """
BytesRecvd BytesSent Committed CpusUsage Cumulative CurrentHosts CurrentTime DiskUsage ExitBy ExitCode
ExitSignal ExitStatus GPUsMemoryUsage GPUsUsage HoldReason ImageSize JobCurrent JobRunCount JobStart JobStatus
LastHold LastMatch LastRemote LastVacate MachineAttr MATCH_ MemoryUsage NumCkpts NumHolds NumJob NumRestarts
NumShadow NumSystemHolds NumVacates ProportionalSetSize RemoteHost RemoteSysCpu RemoteUserCpu RemoteWallClock
ResidentSetSize ServerTime
"""
