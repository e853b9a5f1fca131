AWSTemplateFormatVersion: "2010-09-09"
Description: The security group and roles that cluster.yaml names.

Parameters:
  VpcId: {Type: "AWS::EC2::VPC::Id"}
  AdminCidr:
    Type: String
    Description: The addresses that may reach SSH, such as 203.0.113.7/32.
    AllowedPattern: '(\d{1,3}\.){3}\d{1,3}/(1[6-9]|2\d|3[0-2])'
  Bucket: {Type: String, Description: The bucket that holds the corpora and outputs.}
  OtherBucket:
    Type: String
    Default: ""
    Description: Another bucket that nodes may read, such as a requester-pays corpus. Public buckets need no entry.

Conditions:
  HasOtherBucket: {"Fn::Not": [{"Fn::Equals": [{Ref: OtherBucket}, ""]}]}

Resources:
  SecurityGroup:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: pnm-ray nodes
      VpcId: {Ref: VpcId}
      SecurityGroupIngress:
        - {IpProtocol: tcp, FromPort: 22, ToPort: 22, CidrIp: {Ref: AdminCidr}}
  BetweenNodes:
    Type: AWS::EC2::SecurityGroupIngress
    Properties:
      GroupId: {Ref: SecurityGroup}
      SourceSecurityGroupId: {Ref: SecurityGroup}
      IpProtocol: "-1"

  BucketAccess:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: ["s3:ListBucket", "s3:GetBucketLocation"]
            Resource: {"Fn::Sub": "arn:aws:s3:::${Bucket}"}
          - Effect: Allow
            Action: ["s3:GetObject", "s3:PutObject", "s3:DeleteObject", "s3:AbortMultipartUpload"]
            Resource: {"Fn::Sub": "arn:aws:s3:::${Bucket}/*"}
          - "Fn::If":
              - HasOtherBucket
              - Effect: Allow
                Action: ["s3:ListBucket", "s3:GetObject"]
                Resource: [{"Fn::Sub": "arn:aws:s3:::${OtherBucket}"}, {"Fn::Sub": "arn:aws:s3:::${OtherBucket}/*"}]
              - {Ref: "AWS::NoValue"}

  WorkerRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: ec2.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [{Ref: BucketAccess}]
  WorkerProfile:
    Type: AWS::IAM::InstanceProfile
    Properties: {InstanceProfileName: pnm-ray-worker, Roles: [{Ref: WorkerRole}]}

  HeadRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: ec2.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [{Ref: BucketAccess}]
      Policies:
        - PolicyName: autoscaler
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["ec2:Describe*", "ec2:RunInstances"]
                Resource: "*"
              - Effect: Allow
                Action: "ec2:CreateTags"
                Resource: "*"
                Condition: {StringEquals: {"ec2:CreateAction": RunInstances}}
              - Effect: Allow
                Action: ["ec2:CreateTags", "ec2:TerminateInstances"]
                Resource: "*"
                Condition: {StringEquals: {"aws:ResourceTag/ray-cluster-name": pnm-ray}}
              - Effect: Allow
                Action: "iam:PassRole"
                Resource: {"Fn::GetAtt": [WorkerRole, Arn]}
              # EC2 looks up the image that cluster.yaml names.
              - Effect: Allow
                Action: "ssm:GetParameters"
                Resource: "arn:aws:ssm:*::parameter/aws/service/deeplearning/*"
              # An account's first Spot launch creates this role.
              - Effect: Allow
                Action: "iam:CreateServiceLinkedRole"
                Resource: "arn:aws:iam::*:role/aws-service-role/spot.amazonaws.com/*"
                Condition: {StringEquals: {"iam:AWSServiceName": spot.amazonaws.com}}
  HeadProfile:
    Type: AWS::IAM::InstanceProfile
    Properties: {InstanceProfileName: pnm-ray-head, Roles: [{Ref: HeadRole}]}

Outputs:
  SecurityGroupId: {Value: {Ref: SecurityGroup}}
