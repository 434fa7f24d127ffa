# Redis and OpenSearch run without passwords here, so every port is published on loopback only.
name: cutline

x-settings: &settings
  CUTLINE_BROKER: redis://redis:6379/0
  CUTLINE_INDEX: http://opensearch:9200/pictures
  CUTLINE_BLOBS: /data/blobs

x-cutline: &cutline
  build: .
  init: true
  restart: unless-stopped
  environment: *settings
  volumes:
    - blobs:/data/blobs
    - ${CUTLINE_FILES:-./examples}:/files:ro
  depends_on:
    redis: { condition: service_healthy }
    opensearch: { condition: service_healthy }

# A worker has no name and no published port, so --scale works for each.
x-worker: &worker
  <<: *cutline
  stop_grace_period: 1m
  healthcheck:
    test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:9808/metrics')"]
    interval: 30s
    start_period: 1m

services:
  redis:
    image: redis:8
    command: [redis-server, --appendonly, "yes", --maxmemory-policy, noeviction]
    restart: unless-stopped
    ports: ["127.0.0.1:6379:6379"]
    volumes: ["redis:/data"]
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      interval: 5s
      start_period: 1m

  opensearch:
    image: opensearchproject/opensearch:3.5.0
    restart: unless-stopped
    environment:
      discovery.type: single-node
      DISABLE_INSTALL_DEMO_CONFIG: "true"
      DISABLE_SECURITY_PLUGIN: "true"
      OPENSEARCH_JAVA_OPTS: -Xms${OPENSEARCH_HEAP:-1g} -Xmx${OPENSEARCH_HEAP:-1g}
    ulimits:
      nofile: 65536
    ports: ["127.0.0.1:9200:9200"]
    volumes: ["opensearch:/usr/share/opensearch/data"]
    healthcheck:
      test: [CMD, curl, -fs, "http://127.0.0.1:9200/_cluster/health?wait_for_status=yellow&timeout=4s"]
      interval: 5s
      start_period: 3m

  fetcher:
    <<: *worker
    command: [worker, fetcher, --metrics-port, "9808"]

  image-scorer:
    <<: *worker
    command: [worker, image-scorer, --metrics-port, "9808", --model, "${CUTLINE_IMAGE_MODEL:-default}"]

  caption-scorer:
    <<: *worker
    command: [worker, caption-scorer, --metrics-port, "9808", --model, "${CUTLINE_CAPTION_MODEL:-default}"]

  assigner:
    <<: *worker
    command: [worker, assigner, --metrics-port, "9808"]

  # It downloads torch and a pretrained model, so it starts only with --profile keywords.
  annotator:
    <<: *worker
    profiles: [keywords]
    build:
      context: .
      args: { EXTRAS: "[vision]" }
    command: [worker, annotator, --metrics-port, "9808", --model, "${CUTLINE_KEYWORD_MODEL:-siglip}"]
    environment:
      <<: *settings
      HF_HOME: /data/hub
    volumes:
      - blobs:/data/blobs
      - hub:/data/hub
      - ${CUTLINE_FILES:-./examples}:/files:ro

  api:
    <<: *cutline
    command: [serve, --host, 0.0.0.0, --port, "8000"]
    environment:
      <<: *settings
      CUTLINE_TOKEN: ${CUTLINE_TOKEN:-}
    ports: ["127.0.0.1:8000:8000"]
    depends_on:
      assigner: { condition: service_healthy } # A worker creates the index.
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 10s
      start_period: 1m

  dashboards:
    image: opensearchproject/opensearch-dashboards:3.5.0
    restart: unless-stopped
    environment:
      OPENSEARCH_HOSTS: '["http://opensearch:9200"]'
      DISABLE_SECURITY_DASHBOARDS_PLUGIN: "true"
    ports: ["127.0.0.1:5601:5601"]
    depends_on:
      opensearch: { condition: service_healthy }
    healthcheck:
      test: [CMD, curl, -fs, "http://127.0.0.1:5601/api/status"]
      interval: 10s
      start_period: 3m

  # Loads the index pattern and the dashboard, and exits.
  saved-objects:
    image: opensearchproject/opensearch-dashboards:3.5.0
    entrypoint: [curl, -fsS, --retry, "5", -H, "osd-xsrf: true", --form, file=@/dashboards.ndjson]
    command: ["http://dashboards:5601/api/saved_objects/_import?overwrite=true"]
    volumes: ["./deploy/dashboards.ndjson:/dashboards.ndjson:ro"]
    depends_on:
      dashboards: { condition: service_healthy }
      assigner: { condition: service_healthy }

volumes:
  blobs:
  hub:
  opensearch:
  redis:
