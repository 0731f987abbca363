"""Every setting comes from the environment and has a default that suits a laptop. See docs/settings.md."""

from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
from django.utils.translation import gettext_lazy

from models_ml.formats.limits import MAX_FILES
from webapp.paths import data_dir, secret_key, vector_cache_limits

env = environ.Env()
DATA_DIR = data_dir()
VECTOR_CACHE = vector_cache_limits()
ENCODER = env.str("BYNAME_ENCODER", "")
# With no address, no text is ever sent to a language model.
LLM_URL, LLM_MODEL, LLM_KEY = (env.str(f"BYNAME_LLM_{part}", "").strip() for part in ("URL", "MODEL", "KEY"))
LLM_TIMEOUT = env.float("BYNAME_LLM_TIMEOUT", 120)
LLM_BUDGET = env.int("BYNAME_LLM_BUDGET", 10_000)  # requests: the most that a manager may allow one project
# Names, addresses and networks that are not public, and that webhooks may reach all the same.
WEBHOOK_ALLOWED_HOSTS = env.str("BYNAME_WEBHOOK_ALLOWED_HOSTS", "")
WEBHOOK_TIMEOUT = env.float("BYNAME_WEBHOOK_TIMEOUT", 15)

DEBUG = env.bool("BYNAME_DEBUG", False)
SECRET_KEY = env.str("BYNAME_SECRET_KEY", "") or secret_key()
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *env.list("BYNAME_ALLOWED_HOSTS", default=[])]
PUBLIC_URL = urlsplit(env.str("BYNAME_URL", ""))  # behind a reverse proxy
if PUBLIC_URL.hostname:
    ALLOWED_HOSTS.append(PUBLIC_URL.hostname)
    CSRF_TRUSTED_ORIGINS = [f"{PUBLIC_URL.scheme}://{PUBLIC_URL.netloc}"]
if PUBLIC_URL.scheme == "https":
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = LANGUAGE_COOKIE_SECURE = True
    SECURE_HSTS_SECONDS, SECURE_HSTS_INCLUDE_SUBDOMAINS, SECURE_HSTS_PRELOAD = 31_536_000, True, True

INSTALLED_APPS = [
    "annotator",
    "django.contrib.admin.apps.SimpleAdminConfig",  # the URLs load its pages, which a worker has no use for
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "rest_framework",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "django.middleware.gzip.GZipMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "annotator.middleware.account_language",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "annotator.middleware.PageMiddleware",
]
ROOT_URLCONF = "webapp.urls"
WSGI_APPLICATION = "webapp.wsgi.application"
STALL_SECONDS = env.float("BYNAME_STALL_SECONDS", 60)  # for which a client may read nothing of a reply
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["annotator.views.report_filters"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.template.context_processors.i18n",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]

_url = env.str("DATABASE_URL", "")
_database: Any = (
    env.db_url_config(_url) if _url else {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "db.sqlite3"}
)
if "sqlite" in str(_database["ENGINE"]):
    # A deferred transaction that turns into a write fails at once if another writer is busy; this one waits.
    _database["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 20,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA secure_delete=ON; PRAGMA cache_size=-8000",
    }
else:
    _database["DISABLE_SERVER_SIDE_CURSORS"] = True  # behind a pool, the next fetch may reach another session
# Every query here is short and has an index, and waits for a lock as long as on SQLite.
# `?options=` in the URL takes the place of these.
POSTGRESQL_SESSION = {"jit": "off", "random_page_cost": "1.1", "lock_timeout": "20s"}
DATABASES = {"default": {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True, **_database}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = "UTC"
LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文")]  # untranslated: each is in its own words
FORMAT_MODULE_PATH = "annotator.locale"
# For a choice that is made before logging in.
LANGUAGE_COOKIE_NAME, LANGUAGE_COOKIE_AGE = "byname_language", 365 * 86_400

AUTH_PASSWORD_VALIDATORS = [{"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"}]
AUTHENTICATION_BACKENDS = ["annotator.backends.ThrottledBackend"]
LOGIN_REDIRECT_URL = "projects"
LOGOUT_REDIRECT_URL = LOGIN_URL = "login"
# Browsers share cookies between ports, so Django's usual names would clash with other tools on localhost.
SESSION_COOKIE_NAME = "byname_session"

# With no mail server, a link to reset a password is printed where the server runs.
vars().update(env.email_url_config(env.str("EMAIL_URL", "") or "consolemail://"))
DEFAULT_FROM_EMAIL = env.str("BYNAME_EMAIL_FROM", "byname@localhost")
EMAIL_TIMEOUT = 20  # seconds, for each answer of the mail server

_issuer = env.str("BYNAME_OIDC_ISSUER", "")
SIGN_ON = (env.str("BYNAME_OIDC_NAME", "") or gettext_lazy("single sign-on")) if _issuer else ""
if _issuer:
    INSTALLED_APPS += [
        "allauth",
        "allauth.account",
        "allauth.socialaccount",
        "allauth.socialaccount.providers.openid_connect",
    ]
    MIDDLEWARE.append("allauth.account.middleware.AccountMiddleware")
    SOCIALACCOUNT_ADAPTER = "annotator.views.sign_on.Adapter"
    SOCIALACCOUNT_ONLY, ACCOUNT_EMAIL_VERIFICATION = True, "none"  # passwords and addresses stay ours
    _provider = {
        "provider_id": "sso",
        "name": "sso",  # only allauth's own pages would show it
        "client_id": env.str("BYNAME_OIDC_CLIENT_ID"),
        "secret": env.str("BYNAME_OIDC_SECRET"),
        "settings": {"server_url": _issuer.rstrip("/"), "oauth_pkce_enabled": True},
    }
    SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": [_provider]}}

MEDIA_ROOT = DATA_DIR / "files"
STORAGES: dict[str, Any] = {
    "default": {"BACKEND": "django.core.files.storage.FileSystemStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
if (_storage := urlsplit(env.str("BYNAME_STORAGE", ""))).scheme == "s3":  # boto3 reads the AWS_* variables itself
    _bucket = {"bucket_name": _storage.netloc, "location": _storage.path.strip("/"), "max_memory_size": 1 << 20}
    STORAGES["default"] = {"BACKEND": "storages.backends.s3.S3Storage", "OPTIONS": _bucket}
elif _storage.path:
    MEDIA_ROOT = Path(_storage.path)
DATA_UPLOAD_MAX_MEMORY_SIZE = 50 << 20  # of pasted text or JSON; files go to disk
DATA_UPLOAD_MAX_NUMBER_FILES = MAX_FILES
STATIC_URL = "/static/"
_package = Path(__file__).parent
STATICFILES_DIRS = [_package / "static" if (_package / "static").is_dir() else _package.parent / "static"]
WHITENOISE_USE_FINDERS = True  # so that nothing has to be collected
WHITENOISE_MAX_AGE = 0  # revalidate, or an upgrade would run beside stale modules

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "annotator.api.authentication.TokenAuthentication",
        "annotator.api.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "annotator.api.replies.AlwaysFirstRenderer",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "annotator.api.replies.exception_handler",
}
SPECTACULAR_SETTINGS = {  # untranslated: the schema
    "TITLE": "Byname",
    "VERSION": "1",
    "DESCRIPTION": "Offsets are Unicode code points into the document's text, end exclusive.",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "COMPONENT_SPLIT_REQUEST": True,
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_PERMISSIONS": ["rest_framework.permissions.IsAuthenticated"],
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "/static/icon.svg",
    "SWAGGER_UI_SETTINGS": {"deepLinking": True, "validatorUrl": None},
    "POSTPROCESSING_HOOKS": ["annotator.api.schema.complete"],
}

CELERY_BROKER_URL = env.str("CELERY_BROKER_URL", "") or "filesystem://localhost"
if CELERY_BROKER_URL.startswith("filesystem:"):
    CELERY_BROKER_TRANSPORT = "webapp.broker:Transport"
    CELERY_BROKER_TRANSPORT_OPTIONS = {"folder": str(DATA_DIR / "broker"), "polling_interval": 0.1}
else:
    # A job's row says whether it was done. A worker whose acknowledgement Redis had missed would take no further job.
    CELERY_BROKER_TRANSPORT_OPTIONS = {"ack_emulation": False}
CELERY_WORKER_POOL = "worker.supervision:Pool"
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False  # jobs are cancelled through their rows
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_TASK_IGNORE_RESULT = True
CELERY_IMPORTS = ["worker.tasks"]
SWEEP_SECONDS = env.float("BYNAME_SWEEP_SECONDS", 5)

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"()": "webapp.logs.Formatter", "as_json": env.str("BYNAME_LOG_FORMAT", "") == "json"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": env.str("BYNAME_LOG_LEVEL", "WARNING").upper()},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        "waitress.queue": {"level": "ERROR"},
        "celery.app.trace": {"level": "WARNING"},
    },
}
