# Replicas of one engine behind a Service, and the app attached to it. See docs/guides/kubernetes.md.
apiVersion: apps/v1
kind: Deployment
metadata: {name: breeze}
spec:
  replicas: 2
  selector: {matchLabels: {app: breeze}}
  template:
    metadata: {labels: {app: breeze}}
    spec:
      enableServiceLinks: false
      containers:
        - name: engine
          image: vllm/vllm-omni:v0.30.0
          command: [vllm, serve, BreezeBlue/Breeze-TTS-2, --omni, --trust-remote-code,
                    --deploy-config, breeze_tts_2.yaml, --host, 0.0.0.0, --port, "8000",
                    --stage-init-timeout, "1800", --init-timeout, "1800"]
          env:
            - {name: VLLM_API_KEY, valueFrom: {secretKeyRef: {name: voicebooth, key: engine-key}}}
            - {name: HF_TOKEN, valueFrom: {secretKeyRef: {name: voicebooth, key: hf-token, optional: true}}}
          resources: {limits: {nvidia.com/gpu: 1}}
          startupProbe: {httpGet: {path: /health, port: 8000}, periodSeconds: 10, failureThreshold: 180}
          readinessProbe: {httpGet: {path: /health, port: 8000}, timeoutSeconds: 10}
          livenessProbe: {httpGet: {path: /health, port: 8000}, timeoutSeconds: 10, failureThreshold: 6}
          volumeMounts: [{name: shm, mountPath: /dev/shm}]
      volumes: [{name: shm, emptyDir: {medium: Memory}}]
---
apiVersion: v1
kind: Service
metadata: {name: breeze}
spec:
  selector: {app: breeze}
  ports: [{port: 8000}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: voicebooth}
spec:
  # The library is one SQLite database, so there is one app.
  replicas: 1
  strategy: {type: Recreate}
  selector: {matchLabels: {app: voicebooth}}
  template:
    metadata: {labels: {app: voicebooth}}
    spec:
      # Otherwise the Service below would set VOICEBOOTH_PORT to a URL.
      enableServiceLinks: false
      securityContext: {runAsUser: 1000, fsGroup: 1000}
      containers:
        - name: app
          # Build the Dockerfile, push it to your registry, and name it here.
          image: voicebooth
          env:
            - {name: VOICEBOOTH_API_KEY, valueFrom: {secretKeyRef: {name: voicebooth, key: owner-key}}}
            - {name: ENGINE_KEY, valueFrom: {secretKeyRef: {name: voicebooth, key: engine-key}}}
            - {name: VOICEBOOTH_ENGINE, value: "breeze-tts-2=http://breeze:8000"}
            - {name: VOICEBOOTH_ENGINE_KEY, value: "breeze-tts-2=$(ENGINE_KEY)"}
            # Two replicas, which serve two requests each.
            - {name: VOICEBOOTH_ENGINE_PARALLEL, value: "breeze-tts-2=4"}
            # The image would otherwise see its node's GPUs, and launch models on them.
            - {name: CUDA_VISIBLE_DEVICES, value: ""}
          readinessProbe: {httpGet: {path: /health, port: 7860}}
          volumeMounts: [{name: data, mountPath: /data}]
      volumes: [{name: data, persistentVolumeClaim: {claimName: voicebooth}}]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: voicebooth}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 20Gi}}
---
apiVersion: v1
kind: Service
metadata: {name: voicebooth}
spec:
  selector: {app: voicebooth}
  ports: [{port: 7860}]
