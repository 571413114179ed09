# An engine for each IndexTTS model, to apply beside kubernetes.yaml. See docs/guides/kubernetes.md.
# Keep the overrides and PYTHONPATH: without them, ordinary requests kill or garble these engines.
apiVersion: apps/v1
kind: Deployment
metadata: {name: indextts-2}
spec:
  selector: {matchLabels: {app: indextts-2}}
  template:
    metadata: {labels: {app: indextts-2}}
    spec:
      enableServiceLinks: false
      containers:
        - name: engine
          # The same image as the app's.
          image: voicebooth
          command: [vllm, serve, IndexTeam/IndexTTS-2, --omni, --trust-remote-code,
                    --deploy-config, indextts2.yaml, --host, 0.0.0.0, --port, "8000",
                    --stage-init-timeout, "1800", --init-timeout, "1800", --stage-overrides,
                    '{"0": {"enable_chunked_prefill": false, "max_num_batched_tokens": 2560,
                            "attention_backend": "TRITON_ATTN", "tokenizer_subdir": ""},
                      "1": {"max_num_seqs": 1, "hf_overrides": {"diffusion_steps": 25},
                            "tokenizer_subdir": ""}}']
          env:
            - {name: PYTHONPATH, value: /opt/source/app/voicebooth/runtime/gpu/process/engine_site}
            - {name: VLLM_API_KEY, valueFrom: {secretKeyRef: {name: voicebooth, key: engine-key}}}
          resources: {limits: {nvidia.com/gpu: 1}}
          startupProbe: {httpGet: {path: /health, port: 8000}, periodSeconds: 10, failureThreshold: 180}
          readinessProbe: {httpGet: {path: /health, port: 8000}, timeoutSeconds: 10}
          livenessProbe: {httpGet: {path: /health, port: 8000}, timeoutSeconds: 10, failureThreshold: 6}
          volumeMounts: [{name: shm, mountPath: /dev/shm}]
      volumes: [{name: shm, emptyDir: {medium: Memory}}]
---
apiVersion: v1
kind: Service
metadata: {name: indextts-2}
spec:
  selector: {app: indextts-2}
  ports: [{port: 8000}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: indextts-2-5}
spec:
  selector: {matchLabels: {app: indextts-2-5}}
  template:
    metadata: {labels: {app: indextts-2-5}}
    spec:
      enableServiceLinks: false
      containers:
        - name: engine
          # The same image as the app's.
          image: voicebooth
          command: [vllm, serve, IndexTeam/IndexTTS-2.5, --omni, --trust-remote-code,
                    --deploy-config, indextts2_5.yaml, --host, 0.0.0.0, --port, "8000",
                    --stage-init-timeout, "1800", --init-timeout, "1800", --stage-overrides,
                    '{"0": {"async_scheduling": false}, "1": {"max_num_seqs": 1}}']
          env:
            - {name: PYTHONPATH, value: /opt/source/app/voicebooth/runtime/gpu/process/engine_site}
            - {name: VLLM_API_KEY, valueFrom: {secretKeyRef: {name: voicebooth, key: engine-key}}}
          resources: {limits: {nvidia.com/gpu: 1}}
          startupProbe: {httpGet: {path: /health, port: 8000}, periodSeconds: 10, failureThreshold: 180}
          readinessProbe: {httpGet: {path: /health, port: 8000}, timeoutSeconds: 10}
          livenessProbe: {httpGet: {path: /health, port: 8000}, timeoutSeconds: 10, failureThreshold: 6}
          volumeMounts: [{name: shm, mountPath: /dev/shm}]
      volumes: [{name: shm, emptyDir: {medium: Memory}}]
---
apiVersion: v1
kind: Service
metadata: {name: indextts-2-5}
spec:
  selector: {app: indextts-2-5}
  ports: [{port: 8000}]
