"""Every submit command of HTCondor 10 to 25.14, with the job attribute behind it.

This is text because a submission looks up only a few rows, and a string loads at no cost.
tests/test_commands.py holds each row against the real binary.

Columns: the command; its kind, which commands.py explains; its attribute, with any others that hold
the same value; and its other spellings. With none given, the attribute's name is one. `-` is none.
"""

COMMANDS = """
accounting_group                  text   AcctGroup,AccountingGroup accountinggroup
accounting_group_user             string AcctGroupUser
allow_arguments_v1                text   -
allow_environment_v1              other  -
allowed_execute_duration          expr   AllowedExecuteDuration
allowed_job_duration              expr   AllowedJobDuration
append_files                      string AppendFiles
arc_application                   string ArcApplication
arc_data_staging                  text   ArcDataStaging
arc_resources                     text   ArcResources
arc_rsl                           text   ArcRSL
arc_rte                           text   ArcRte
arguments                         text   Arguments,Args           args
arguments2                        text   Arguments,Args           -
aws_access_key_id_file            string EC2AccessKeyId           -
aws_region                        string AWSRegion
aws_secret_access_key_file        string EC2SecretAccessKey       -
azure_admin_key                   text   AzureAdminKey
azure_admin_username              text   AzureAdminUsername
azure_auth_file                   text   AzureAuthFile
azure_image                       text   AzureImage
azure_location                    text   AzureLocation
azure_size                        text   AzureSize
batch_extra_submit_args           string BatchExtraSubmitArgs
batch_id                          quoted JobBatchId
batch_name                        quoted JobBatchName
batch_project                     string BatchProject
batch_queue                       string BatchQueue
batch_runtime                     other  BatchRuntime
buffer_block_size                 expr   BufferBlockSize
buffer_files                      expr   BufferFiles
buffer_size                       expr   BufferSize
checkpoint_destination            string CheckpointDestination
checkpoint_exit_code              int    SuccessCheckpointExitCode
cloud_label_names                 text   CloudLabelNames
compress_files                    string CompressFiles
concurrency_limits                string ConcurrencyLimits        -
concurrency_limits_expr           other  ConcurrencyLimits        -
container_image                   text   ContainerImage
container_is_common               bool   ContainerIsCommon
container_service_names           text   ContainerServiceNames
container_target_dir              quoted ContainerTargetDir
copy_to_spool                     other  CopyToSpool
core_size                         int    CoreSize
cron_day_of_month                 text   CronDayOfMonth
cron_day_of_week                  text   CronDayOfWeek
cron_hour                         text   CronHour
cron_minute                       text   CronMinute
cron_month                        text   CronMonth
cuda_version                      text   CUDAVersion
dag_node_name                     string DAGNodeName
dagman_job_id                     int    DAGManJobId
dagman_log                        text   DAGManNodesLog
deferral_prep_time                other  DeferralPrepTime         deferralpreptime,cron_prep_time,cronpreptime
deferral_time                     other  DeferralTime
deferral_window                   other  DeferralWindow           deferralwindow,cron_window,cronwindow
delegate_job_gsi_credentials_lifetime other  DelegateJobGSICredentialsLifetime
description                       string JobDescription
disk_usage                        other  DiskUsage
docker_image                      text   DockerImage
docker_network_type               string DockerNetworkType
docker_override_entrypoint        bool   DockerOverrideEntrypoint
docker_pull_policy                string DockerPullPolicy
docker_send_credentials           bool   DockerSendCredentials
dont_encrypt_input_files          string DontEncryptInputFiles
dont_encrypt_output_files         string DontEncryptOutputFiles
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
ec2_secret_access_key             text   EC2SecretAccessKey       -
ec2_security_groups               text   EC2SecurityGroups
ec2_security_ids                  text   EC2SecurityIDs
ec2_spot_price                    text   EC2SpotPrice
ec2_tag_names                     text   EC2TagNames
ec2_user_data                     text   EC2UserData
ec2_user_data_file                text   EC2UserDataFile
ec2_vpc_ip                        text   EC2VpcIp
ec2_vpc_subnet                    text   EC2VpcSubnet
email_attributes                  text   EmailAttributes
encrypt_execute_directory         bool   EncryptExecuteDirectory
encrypt_input_files               string EncryptInputFiles
encrypt_output_files              string EncryptOutputFiles
env                               text   Env,Environment          -
environment                       text   Environment,Env          -
environment2                      text   Environment,Env          -
erase_output_and_error_on_restart bool   EraseOutputAndErrorOnRestart
error                             text   Err                      stderr
executable                        text   Cmd
fetch_files                       string FetchFiles
file_remaps                       expr   FileRemaps
gce_account                       text   GceAccount
gce_auth_file                     text   GceAuthFile
gce_image                         text   GceImage
gce_json_file                     text   GceJsonFile
gce_machine_type                  text   GceMachineType
gce_metadata                      string GceMetadata
gce_metadata_file                 text   GceMetadataFile
gce_preemptible                   other  GcePreemptible
getenv                            other  -                        get_env
globus_rematch                    other  Rematch
globus_resubmit                   other  GlobusResubmit
globus_rsl                        string GlobusRSL
gpus_maximum_capability           other  GPUsMaxCapability
gpus_minimum_capability           other  GPUsMinCapability
gpus_minimum_memory               other  GPUsMinMemory
gpus_minimum_runtime              other  GPUsMinRuntime
grid_resource                     text   GridResource
gs_access_key_id_file             string EC2AccessKeyId           -
gs_secret_access_key_file         string EC2SecretAccessKey       -
hold                              other  -
hold_kill_sig                     text   HoldKillSig
image_size                        other  ImageSize
initialdir                        text   Iwd                      iwd,initial_dir,job_iwd
input                             text   In                       stdin
interactive_args                  text   -
interactive_executable            text   -
jar_files                         string JarFiles
java_vm_args                      text   JavaVMArgs,JavaVMArguments -
java_vm_arguments                 text   JavaVMArgs,JavaVMArguments
java_vm_arguments2                text   JavaVMArgs,JavaVMArguments -
job_ad_information_attrs          string JobAdInformationAttrs
job_lease_duration                other  JobLeaseDuration
job_machine_attrs                 string JobMachineAttrs
job_machine_attrs_history_length  int    JobMachineAttrsHistoryLength
job_max_vacate_time               expr   JobMaxVacateTime
jobset                            text   JobSetName
keep_claim_idle                   expr   KeepClaimIdle
kill_sig                          text   KillSig
kill_sig_timeout                  other  KillSigTimeout
leave_in_queue                    other  LeaveJobInQueue
load_profile                      bool   LoadProfile
local_files                       string LocalFiles
log                               text   UserLog
log_xml                           bool   UserLogUseXML
machine_count                     other  MaxHosts,MinHosts        machinecount,node_count,nodecount
manifest                          bool   ManifestDesired
manifest_dir                      string ManifestDir
match_list_length                 int    LastMatchListLength
max_idle                          other  JobMaterializeMaxIdle    jobmaterializemaxidle,materialize_max_idle
max_job_retirement_time           expr   MaxJobRetirementTime
max_materialize                   other  JobMaterializeLimit
max_retries                       other  JobMaxRetries
max_transfer_input_mb             expr   MaxTransferInputMB
max_transfer_output_mb            expr   MaxTransferOutputMB
mount_under_scratch               quoted MountUnderScratch
next_job_start_delay              expr   NextJobStartDelay
nice_user                         other  -                        niceuser
noop_job                          expr   IsNoopJob
noop_job_exit_code                expr   NoopJobExitCode
noop_job_exit_signal              expr   NoopJobExitSignal
nordugrid_rsl                     text   NordugridRSL
notification                      other  JobNotification
notify_user                       string NotifyUser
on_evict_checks                   other  TransformOnEvict
on_exit_hold                      expr   OnExitHold
on_exit_hold_reason               expr   OnExitHoldReason
on_exit_hold_subcode              expr   OnExitHoldSubCode
on_exit_remove                    other  OnExitRemove
output                            text   Out                      stdout
output_destination                string OutputDestination
output_directory                  text   OutputDirectory
parallel_script_shadow            string ParallelScriptShadow
parallel_script_starter           string ParallelScriptStarter
periodic_hold                     expr   PeriodicHold
periodic_hold_reason              expr   PeriodicHoldReason
periodic_hold_subcode             expr   PeriodicHoldSubCode
periodic_release                  expr   PeriodicRelease
periodic_remove                   expr   PeriodicRemove
periodic_vacate                   expr   PeriodicVacate
preserve_relative_paths           bool   PreserveRelativePaths
primary_unix_group                string PrimaryUnixGroup
priority                          expr   JobPrio                  jobprio,prio
project_name                      text   ProjectName
public_input_files                text   PublicInputFiles
rank                              expr   Rank                     preferences
remote_initialdir                 string RemoteIwd
remote_universe                   other  Remote_JobUniverse
remove_kill_sig                   text   RemoveKillSig
request_cpus                      expr   RequestCpus
request_disk                      KiB    RequestDisk
request_gpus                      expr   RequestGPUs
request_memory                    MiB    RequestMemory
require_gpus                      other  RequireGPUs
requirements                      expr   Requirements             -
retry_request_disk                other  -
retry_request_memory              other  -
retry_request_memory_increase     other  -
retry_request_memory_max          other  -
retry_until                       other  -
rootdir                           text   RootDir                  -
run_as_owner                      bool   RunAsOwner
s3_access_key_id_file             string EC2AccessKeyId           -
s3_secret_access_key_file         string EC2SecretAccessKey       -
scitokens_file                    text   ScitokensFile
shell                             text   -
should_transfer_files             text   ShouldTransferFiles
skip_filechecks                   other  -
skip_if_dataflow                  bool   SkipIfDataflow
stack_size                        expr   StackSize
starter_debug                     quoted JobStarterDebug
starter_log                       text   JobStarterLog
stream_error                      other  StreamErr
stream_input                      other  StreamIn
stream_output                     other  StreamOut
submit_event_notes                string SubmitEventNotes
submit_event_notes_attrs          string SubmitEventNotesAttrs
submit_event_user_notes           string SubmitEventUserNotes
success_exit_code                 other  JobSuccessExitCode
suspend_job_at_exec               other  SuspendJobAtExec
tool_daemon_args                  text   ToolDaemonArgs,ToolDaemonArguments -
tool_daemon_arguments             text   ToolDaemonArgs,ToolDaemonArguments
tool_daemon_arguments2            text   ToolDaemonArgs,ToolDaemonArguments -
tool_daemon_cmd                   text   ToolDaemonCmd
tool_daemon_error                 text   ToolDaemonError
tool_daemon_input                 text   ToolDaemonInput
tool_daemon_output                text   ToolDaemonOutput
transfer_checkpoint_files         string TransferCheckpoint
transfer_common_input             text   CommonInputFiles         commoninputfiles,common_input_files
transfer_container                bool   TransferContainer
transfer_error                    other  TransferErr
transfer_executable               other  TransferExecutable
transfer_input                    other  TransferIn
transfer_input_files              text   TransferInput            transferinputfiles
transfer_output                   other  TransferOut
transfer_output_files             text   TransferOutput           transferoutputfiles
transfer_output_remaps            text   TransferOutputRemaps
transfer_plugins                  string TransferPlugins
ulog_execute_attrs                string UserLogExecuteEventAttrs
universe                          other  JobUniverse
use_oauth_services                text   OAuthServicesNeeded      useoauthservices
use_scitokens                     other  -                        use_scitoken
use_x509userproxy                 other  -
vm_checkpoint                     other  JobVMCheckpoint
vm_disk                           text   VMPARAM_vm_Disk          -
vm_macaddr                        text   JobVM_MACADDR
vm_memory                         other  JobVMMemory              -
vm_networking                     other  JobVMNetworking
vm_networking_type                text   JobVMNetworkingType
vm_no_output_vm                   other  VMPARAM_No_Output_VM     -
vm_type                           text   JobVMType
vm_vcpus                          other  JobVM_VCPUS              -
vm_vnc                            other  JobVMVNCConsole
vmware_dir                        text   VMPARAM_VMware_Dir       -
vmware_should_transfer_files      other  VMPARAM_VMware_Transfer  -
vmware_snapshot_disk              other  VMPARAM_VMware_SnapshotDisk -
want_graceful_removal             expr   WantGracefulRemoval
want_io_proxy                     bool   WantIOProxy
want_job_networking               bool   WantJobNetworking
wantnametag                       other  -
wantparallelscheduling            other  WantParallelScheduling   -
when_to_transfer_output           text   WhenToTransferOutput
x509userproxy                     text   x509userproxy            -
xen_initrd                        text   VMPARAM_Xen_Initrd       -
xen_kernel                        text   VMPARAM_Xen_Kernel       -
xen_kernel_params                 text   VMPARAM_Xen_Kernel_Params -
xen_root                          text   VMPARAM_Xen_Root         -
"""

# What else HTCondor may put into a job's ad, or looks for in it. Each also stands for longer names.
OTHER_ATTRIBUTES = """
Cloud Cluster Committed Condor Container Cumulative CurrentHosts EC2 EnteredCurrentStatus EnvDelim
ExecutableSize Exit FileSystemDomain Hold Interactive Job KillSig LastSuspensionTime Max MinHosts MyType
Num Orig Owner ProcId QDate Remote Request Require RootDir ScheddInterval SendCredential Should
TargetType TotalSuspensions Transfer Transform User VM WantContainer WantDocker WantFTOnCheckpoint
WantSIF WantSandbox x509
"""
