# A labelling job on KubeRay 1.6 or later: `kubectl apply -f examples/rayjob.yaml`.
# Build the two images from examples/Dockerfile. The secret `pnm-s3` holds the AWS_* variables.
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: pnm-label
spec:
  entrypoint: pnm label s3://my-bucket/corpus s3://my-bucket/labelled
  shutdownAfterJobFinishes: true
  # A rerun resumes, so a lost head costs only the shards in progress.
  backoffLimit: 2
  rayClusterSpec:
    rayVersion: "2.61.0"
    enableInTreeAutoscaling: true
    authOptions:
      mode: token
    headGroupSpec:
      rayStartParams:
        num-cpus: "0"
      template:
        spec:
          containers:
            - name: head
              image: registry.example.com/pnm-ray:0.2.0-cpu
              envFrom: [{secretRef: {name: pnm-s3}}]
              resources:
                limits: {cpu: "2", memory: 8Gi}
    workerGroupSpecs:
      - groupName: cpu
        replicas: 0
        minReplicas: 0
        maxReplicas: 20
        rayStartParams: {}
        template:
          spec:
            containers:
              - name: worker
                image: registry.example.com/pnm-ray:0.2.0-cpu
                envFrom: [{secretRef: {name: pnm-s3}}]
                resources:
                  limits: {cpu: "8", memory: 16Gi}
      - groupName: gpu
        replicas: 0
        minReplicas: 0
        maxReplicas: 4
        rayStartParams: {}
        template:
          spec:
            containers:
              - name: worker
                image: registry.example.com/pnm-ray:0.2.0
                envFrom: [{secretRef: {name: pnm-s3}}]
                resources:
                  limits: {cpu: "8", memory: 32Gi, nvidia.com/gpu: "1"}
