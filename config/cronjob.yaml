# Checks the notes that are committed to many repositories, every hour.
#
# Push the image to a registry of yours and name it in both `image` fields. List the repositories
# below. Findings go to the pod's log, to the state volume, and to `notify_urls` if you add it.
apiVersion: v1
kind: ConfigMap
metadata:
  name: verify-memory
data:
  # One a line: a folder name, then the address to clone.
  repositories: |
    shop https://git.example.com/team/shop.git
    billing https://git.example.com/team/billing.git
  # Move this key to a Secret once it holds notify_urls or heartbeat_url.
  config.toml: |
    [[projects]]
    repo = "/mirrors/shop"
    ref = "origin/main"
    fetch = true

    [[projects]]
    repo = "/mirrors/billing"
    ref = "origin/main"
    fetch = true
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: verify-memory
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 10Gi
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: verify-memory
spec:
  schedule: "17 * * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 0 # the next hour tries again
      activeDeadlineSeconds: 3000
      template:
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false
          securityContext:
            runAsNonRoot: true
            runAsUser: 10001
            runAsGroup: 10001
            fsGroup: 10001
            seccompProfile:
              type: RuntimeDefault
          initContainers:
            - name: clone
              image: verify-memory:0.2.0
              # A clone that fails is reported by the check, which still covers the others.
              command:
                - sh
                - -c
                - |
                  while read -r name address; do
                    [ -z "$name" ] || [ -d "/mirrors/$name" ] && continue
                    rm -rf /mirrors/.new
                    git clone --quiet --no-checkout -- "$address" /mirrors/.new </dev/null &&
                      mv /mirrors/.new "/mirrors/$name"
                  done </etc/verify-memory/repositories
                  exit 0
              securityContext: &restricted
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities:
                  drop: [ALL]
              resources: &resources
                requests:
                  cpu: 250m
                  memory: 256Mi
                limits:
                  memory: 1Gi
              volumeMounts: &mounts
                - name: config
                  mountPath: /etc/verify-memory
                  readOnly: true
                - name: login
                  mountPath: /home/verifier
                  readOnly: true
                - name: data
                  mountPath: /mirrors
                  subPath: mirrors
                - name: data
                  mountPath: /state
                  subPath: state
          containers:
            - name: check
              image: verify-memory:0.2.0
              # The job fails when something could not be checked, not when something is stale.
              args: [now, --all, --quiet, --fail-on, never]
              securityContext: *restricted
              resources: *resources
              volumeMounts: *mounts
          volumes:
            - name: config
              configMap:
                name: verify-memory
            # For private repositories: kubectl create secret generic verify-memory-git --from-file=.netrc
            - name: login
              secret:
                secretName: verify-memory-git
                optional: true
            - name: data
              persistentVolumeClaim:
                claimName: verify-memory
