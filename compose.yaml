# Keepbook in production. docs/deployment.md says how to make the .env file that this needs.
name: keepbook

x-keepbook: &keepbook
  build: .
  image: keepbook:0.1.0
  pull_policy: never
  restart: unless-stopped
  init: true
  stop_grace_period: 70s
  env_file:
    - {path: keepbook.env, required: false} # Your own KEEPBOOK_* settings.
  environment: &settings
    KEEPBOOK_MYSQL_URL: mysql+pymysql://keepbook:${MYSQL_PASSWORD:?}@mysql/keepbook
    KEEPBOOK_REDIS_URL: redis://:${REDIS_PASSWORD:?}@redis/0
    KEEPBOOK_MILVUS_URL: http://milvus:19530
    KEEPBOOK_MILVUS_TOKEN: root:${MILVUS_PASSWORD:?}
    KEEPBOOK_NEO4J_URL: bolt://neo4j:${NEO4J_PASSWORD:?}@neo4j:7687
  volumes: [models:/var/cache/keepbook]
  networks: [stores, default]
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_healthy}

x-check: &check
  interval: 15s
  timeout: 10s
  retries: 5
  start_period: 120s

services:
  migrate:
    <<: *keepbook
    command: keepbook migrate
    restart: "no"
    environment:
      <<: *settings
      KEEPBOOK_ADMIN_KEY: ${KEEPBOOK_ADMIN_KEY:?}
    depends_on:
      mysql: {condition: service_healthy}

  api:
    <<: *keepbook
    ports: ["127.0.0.1:8000:8000"] # Put your TLS proxy in front of it.
    healthcheck:
      <<: *check
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/readyz')"]

  relay:
    <<: *keepbook
    command: python -m tasks.relay
    healthcheck: {<<: *check, test: [CMD, python, -m, tasks.alive, relay]}

  worker-agent:
    <<: *keepbook
    command: celery -A tasks worker -Q agent -n agent@%h -c 8
    healthcheck: {<<: *check, test: [CMD, python, -m, tasks.alive, agent]}

  worker-extraction:
    <<: *keepbook
    command: celery -A tasks worker -Q extraction -n extraction@%h -c 4
    healthcheck: {<<: *check, test: [CMD, python, -m, tasks.alive, extraction]}

  worker-profile:
    <<: *keepbook
    command: celery -A tasks worker -Q profile -n profile@%h -c 2
    healthcheck: {<<: *check, test: [CMD, python, -m, tasks.alive, profile]}

  worker-projection:
    <<: *keepbook
    command: celery -A tasks worker -Q projection -n projection@%h -c 2
    healthcheck: {<<: *check, test: [CMD, python, -m, tasks.alive, projection]}

  worker-mail:
    <<: *keepbook
    command: celery -A tasks worker -Q mail -n mail@%h -c 2
    healthcheck: {<<: *check, test: [CMD, python, -m, tasks.alive, mail]}

  beat:
    <<: *keepbook
    command: celery -A tasks beat
    healthcheck: {<<: *check, test: [CMD, python, -m, tasks.alive, beat]}

  flower:
    <<: *keepbook
    command: celery -A tasks flower --address=0.0.0.0
    environment:
      KEEPBOOK_REDIS_URL: redis://:${REDIS_PASSWORD:?}@redis/0
      KEEPBOOK_FLOWER_LOGIN: admin:${FLOWER_PASSWORD:?}
    ports: ["127.0.0.1:5555:5555"]
    healthcheck:
      <<: *check
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:5555/healthcheck')"]

  mysql:
    image: mysql:8.4.6
    restart: unless-stopped
    # The binary log would keep erased text.
    command: [--skip-log-bin, --max-connections=1000, --innodb-buffer-pool-size=1G]
    environment:
      MYSQL_DATABASE: keepbook
      MYSQL_USER: keepbook
      MYSQL_PASSWORD: ${MYSQL_PASSWORD:?}
      MYSQL_ROOT_PASSWORD: ${MYSQL_ROOT_PASSWORD:?}
    volumes: [mysql:/var/lib/mysql]
    configs: [{source: grants, target: /docker-entrypoint-initdb.d/grants.sql}]
    networks: [stores]
    healthcheck: {<<: *check, test: [CMD, mysqladmin, ping, --host=127.0.0.1, --silent]}

  redis:
    image: redis:8.2.2
    restart: unless-stopped
    # Nothing in Redis has to survive, and nothing saved means no customer text on disk.
    command: [redis-server, --requirepass, "${REDIS_PASSWORD:?}", --save, "", --hz, "100"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?}
    networks: [stores]
    healthcheck: {<<: *check, test: [CMD-SHELL, redis-cli ping | grep -q PONG]}

  milvus:
    image: milvusdb/milvus:v3.0.0
    restart: unless-stopped
    command: milvus run standalone
    security_opt: [seccomp:unconfined]
    environment:
      DEPLOY_MODE: STANDALONE
      ETCD_USE_EMBED: "true"
      ETCD_DATA_DIR: /var/lib/milvus/etcd
      COMMON_STORAGETYPE: local
      COMMON_SECURITY_AUTHORIZATIONENABLED: "true"
      COMMON_SECURITY_DEFAULTROOTPASSWORD: ${MILVUS_PASSWORD:?}
    volumes: [milvus:/var/lib/milvus]
    networks: [stores]
    healthcheck: {<<: *check, test: [CMD, curl, --fail, --silent, "http://127.0.0.1:9091/healthz"]}

  neo4j:
    image: neo4j:5.26.30-community
    restart: unless-stopped
    environment:
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD:?}
      NEO4J_dbms_usage__report_enabled: "false"
    volumes: [neo4j:/data]
    networks: [stores]
    healthcheck: {<<: *check, test: [CMD, wget, --quiet, --spider, "http://127.0.0.1:7474"]}

configs:
  grants: # The migration step makes the analyst's read-only account.
    content: |
      GRANT CREATE USER ON *.* TO keepbook@'%';
      GRANT ALL ON keepbook.* TO keepbook@'%' WITH GRANT OPTION;

networks:
  stores: {internal: true}

volumes:
  milvus:
  models:
  mysql:
  neo4j:
