services:
  luong:
    build: .
    image: luong
    pull_policy: build # Or `up` would go on running the old image after `git pull`.
    ports:
      - "127.0.0.1:8000:8000" # Make it "8000:8000" to let other machines in.
    environment:
      # Your own bundles come first, so each is the default for its pair.
      LUONG_MODELS: /models,en-de,de-en
      # Your approved translations and terms, as files in ./models, separated by commas.
      LUONG_MEMORY: ${LUONG_MEMORY:-} # Such as /models/memory.tmx
      LUONG_GLOSSARY: ${LUONG_GLOSSARY:-}
    volumes:
      - ./models:/models:ro
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 30s # Over the service's own deadline, LUONG_STOP_SECONDS.
    restart: unless-stopped
