services:
  luong:
    build: .
    image: luong
    ports:
      - "127.0.0.1:8000:8000" # Make it "8000:8000" to let other machines in.
    environment:
      # Your own bundles come first, so each is the default for its pair.
      LUONG_MODELS: /models,en-de,de-en
    volumes:
      - ./models:/models:ro
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped
