web: gunicorn --config python:learnmap.dashboard.hosting.gunicorn_settings
