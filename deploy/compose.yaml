# One machine with an NVIDIA GPU:  docker compose -f deploy/compose.yaml up --build
name: voicebooth
services:
  voicebooth:
    build: ..
    image: voicebooth
    # Write "7860:7860" to let other machines in.
    ports: ["127.0.0.1:7860:7860"]
    # Each is passed on only if it is set where you run compose.
    environment:
      - HF_TOKEN
      - VOICEBOOTH_API_KEY
      - VOICEBOOTH_MODELS
      - VOICEBOOTH_PINNED
    volumes: ["data:/data"]
    # A model's stages talk through shared memory.
    shm_size: 8gb
    # It reaps what a crashed engine leaves behind.
    init: true
    # An engine is given 40 s to stop.
    stop_grace_period: 1m
    restart: unless-stopped
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, count: all, capabilities: [gpu]}
volumes:
  data:
