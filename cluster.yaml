# An autoscaling Ray cluster on AWS: `ray up cluster.yaml`, from the checkout.
# First create the roles and the security group with examples/aws-resources.yaml, and fill in the two
# REPLACE_ values. docs/clusters.md has the steps.
cluster_name: pnm-ray
max_workers: 24
upscaling_speed: 4.0
idle_timeout_minutes: 5
# `ray up` sends the token in ~/.ray/auth_token to every node.
auth_mode: token

provider:
  type: aws
  region: us-west-2
  # No availability_zone: the subnets decide, so the two cannot disagree.
  cache_stopped_nodes: false

auth:
  ssh_user: ubuntu

docker:
  container_name: pnm-ray
  head_image: rayproject/ray:2.61.0-py311-cpu
  worker_image: rayproject/ray:2.61.0-py311-cpu
  pull_before_run: false
  run_options: ["--ulimit nofile=65536:65536"]

# Each node type names its own group and role. Without them, Ray opens SSH to the world and gives the head
# full access to EC2 and S3.
head_node_type: head
available_node_types:
  head:
    # The head plans jobs and does no work on rows.
    resources: {CPU: 0}
    node_config:
      InstanceType: m7i.xlarge
      # AWS's current image with Docker and NVIDIA's driver. Ray's default dates from 2023, and torch needs driver 580.
      ImageId: &image resolve:ssm:/aws/service/deeplearning/ami/x86_64/base-oss-nvidia-driver-gpu-ubuntu-24.04/latest/ami-id
      SecurityGroupIds: &security_groups [REPLACE_WITH_SECURITY_GROUP_ID]
      # Subnets of that group's VPC that give public addresses. Several zones find more Spot capacity.
      SubnetIds: &subnets [REPLACE_WITH_SUBNET_ID]
      IamInstanceProfile: {Name: pnm-ray-head}
      MetadataOptions: &metadata {HttpTokens: required}
      BlockDeviceMappings: &disks
        - DeviceName: /dev/sda1
          Ebs: {VolumeSize: 256, VolumeType: gp3, Encrypted: true}
  cpu:
    min_workers: 0
    max_workers: 20
    resources: {CPU: 16}
    node_config:
      InstanceType: c7a.4xlarge
      ImageId: *image
      # A lost node costs only the shards that it was working on.
      InstanceMarketOptions: {MarketType: spot}
      SecurityGroupIds: *security_groups
      SubnetIds: *subnets
      IamInstanceProfile: {Name: pnm-ray-worker}
      MetadataOptions: *metadata
      BlockDeviceMappings: *disks
  gpu:
    min_workers: 0
    max_workers: 4
    resources: {CPU: 8, GPU: 1}
    docker:
      worker_image: rayproject/ray:2.61.0-py311-gpu
    worker_setup_commands:
      - &install cd ~/pnm_ray && pip install -c constraints.txt '.[torch]'
    node_config:
      InstanceType: g6.2xlarge
      ImageId: *image
      SecurityGroupIds: *security_groups
      SubnetIds: *subnets
      IamInstanceProfile: {Name: pnm-ray-worker}
      MetadataOptions: *metadata
      BlockDeviceMappings: *disks

file_mounts:
  ~/pnm_ray: .
rsync_exclude: ["**/.git", "**/.git/**"]
rsync_filter: [".gitignore"]

initialization_commands: []
setup_commands: []
head_setup_commands:
  # PyPI's torch brings several gigabytes of CUDA, which only the GPU nodes need.
  - &cpu_torch pip install -c ~/pnm_ray/constraints.txt torch --index-url https://download.pytorch.org/whl/cpu --no-deps
  - *install
  - pip install -c ~/pnm_ray/constraints.txt boto3
worker_setup_commands: [*cpu_torch, *install]

head_start_ray_commands:
  - ray stop
  - >-
    ray start --head --port=6379 --object-manager-port=8076 --dashboard-host=127.0.0.1
    --autoscaling-config=~/ray_bootstrap_config.yaml --disable-usage-stats
worker_start_ray_commands:
  - ray stop
  - ray start --address=$RAY_HEAD_IP:6379 --object-manager-port=8076 --disable-usage-stats
