from django.core.wsgi import get_wsgi_application

import webapp.celery  # noqa: F401 (names the settings, and configures the app that jobs are sent through)

application = get_wsgi_application()
