"""For `gunicorn --config python:learnmap.dashboard.hosting.gunicorn_settings`. Options after it win."""

import os

wsgi_app = "learnmap.dashboard.hosting.wsgi:application()"
workers = int(os.environ.get("WEB_CONCURRENCY", 2))
worker_class = "gthread"
threads = 12
keepalive = 95  # longer than a proxy keeps an idle connection, or its next request may meet a closed one
timeout = 120
graceful_timeout = 10
forwarded_allow_ips = ""  # LEARNMAP_PROXIES alone decides whom to believe
control_socket_disable = True
