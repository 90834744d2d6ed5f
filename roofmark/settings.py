"""Settings, read from the environment. docs/operators/settings.md lists the variables."""

import os
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import django_stubs_ext
import environ

from grader.broker import broker_settings
from grader.context import Rules
from grader.module_dirs import module_dirs
from roofmark.secret_key import stored_secret_key

django_stubs_ext.monkeypatch()

env = environ.Env()

DATA_DIR = Path(env.str("ROOFMARK_DATA_DIR", "~/.local/share/roofmark")).expanduser().resolve()
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)

DEBUG = env.bool("ROOFMARK_DEBUG", False)
SECRET_KEY = env.str("ROOFMARK_SECRET_KEY", "") or stored_secret_key(DATA_DIR / "secret-key")
MAIL_IS_SET_UP = bool(env.str("ROOFMARK_EMAIL_URL", ""))
# Where `serve` answers on this machine, which `roofmark.cli` works out. It is no address to put in mail.
LOCAL_URL = env.str("ROOFMARK_LOCAL_URL", "")
SITE_URL = env.str("ROOFMARK_SITE_URL", "").rstrip("/") or ("" if MAIL_IS_SET_UP else LOCAL_URL)
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *env.list("ROOFMARK_ALLOWED_HOSTS", default=[])]
for host in filter(None, [urlsplit(SITE_URL).hostname, urlsplit(LOCAL_URL).hostname]):
    ALLOWED_HOSTS.append(f"[{host}]" if ":" in host else host)

SIGNUP_OPEN = env.bool("ROOFMARK_SIGNUP_OPEN", True)
MODULE_DIRS = list(module_dirs())
# Each takes about 100 MB and up to seven database connections, so the default is capped on a large machine.
WEB_PROCESSES = env.int("ROOFMARK_WEB_PROCESSES", min(os.cpu_count() or 1, 4))

ATTEMPTS_PER_HOUR = env.int("ROOFMARK_ATTEMPTS_PER_HOUR", 120)
PRACTICE_PER_HOUR = env.int("ROOFMARK_PRACTICE_PER_HOUR", 300)
# These three count for one network address, behind which there may be a whole campus.
SIGN_UPS_PER_MINUTE = env.int("ROOFMARK_SIGN_UPS_PER_MINUTE", 600)
FAILED_SIGN_INS_PER_MINUTE = env.int("ROOFMARK_FAILED_SIGN_INS_PER_MINUTE", 200)
PASSWORD_RESETS_PER_MINUTE = env.int("ROOFMARK_PASSWORD_RESETS_PER_MINUTE", 100)
WRONG_PASSWORDS = env.int("ROOFMARK_WRONG_PASSWORDS", 5)
UPLOADS_PER_HOUR = env.int("ROOFMARK_UPLOADS_PER_HOUR", 120)
PROBLEM_RUNS_PER_HOUR = env.int("ROOFMARK_PROBLEM_RUNS_PER_HOUR", 120)
QUOTA_MB = env.int("ROOFMARK_QUOTA_MB", 500)
PROOFS_PER_DAY = env.int("ROOFMARK_PROOFS_PER_DAY", 10)
PROOF_FLOOR_TFLOPS = env.float("ROOFMARK_PROOF_FLOOR_TFLOPS", Rules.proof_floor_tflops)
GPU_RERUNS_REQUIRED = env.bool("ROOFMARK_GPU_RERUNS_REQUIRED", False)
# Webhooks may reach these over HTTP, or on a private address.
PRIVATE_HOSTS = [host.strip().strip("[]").lower() for host in env.list("ROOFMARK_PRIVATE_HOSTS", default=[])]

# An OpenAI-compatible server, such as http://127.0.0.1:8080/v1, whose model may suggest marks.
LLM_URL = env.str("ROOFMARK_LLM_URL", "").rstrip("/")
LLM_MODEL = env.str("ROOFMARK_LLM_MODEL", "")
LLM_API_KEY = env.str("ROOFMARK_LLM_API_KEY", "")
LLM_CALLS_PER_DAY = env.int("ROOFMARK_LLM_CALLS_PER_DAY", 3000)

LEASE_SECONDS = env.int("ROOFMARK_LEASE_SECONDS", 45)
SWEEP_SECONDS = env.int("ROOFMARK_SWEEP_SECONDS", 5)
HEARTBEAT_FILE = env.str("ROOFMARK_HEARTBEAT_FILE", "")

# Django

INSTALLED_APPS = [
    "roofmark",
    "integrations",
    "review",
    "progress",
    "workbench",
    "assess",
    "labs",
    "problems",
    "accounts",
    "jobs",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "allauth",
    "allauth.account",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.openid_connect",
    "django_ace",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "knox",
    "rest_framework",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "roofmark.middleware.content_security_policy",
    "roofmark.middleware.CompressStaticText",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "roofmark.middleware.head_as_get",
    "roofmark.middleware.RefuseUnfitRequests",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "roofmark.middleware.SignInRequired",
    "django.contrib.messages.middleware.MessageMiddleware",
    "roofmark.sending_once.SendOnce",
    "roofmark.middleware.ExplainRefusals",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
]

ROOT_URLCONF = "roofmark.urls"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = "UTC"
USE_I18N = False

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": ["roofmark.filters"],
        },
    }
]

# Served straight from the packages, so that there is no collectstatic step.
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {
            "class": "jobs.logs.SubjectFormatter",
            "format": "{asctime} {levelname} {name} {message}",
            "style": "{",
        }
    },
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {"django": {"level": "WARNING"}, "jobs": {"level": "INFO"}, "labs": {"level": "INFO"}},
}

# Data

DATABASES: dict[str, dict[str, Any]] = {
    "default": {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "roofmark.sqlite3"}
}
if env.str("DATABASE_URL", ""):
    DATABASES["default"] = env.db("DATABASE_URL")
DATABASES["default"] |= {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A deferred transaction that turns to writing fails at once when locked; an immediate one waits.
    DATABASES["default"]["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 20,
        "init_command": "PRAGMA journal_mode=WAL",
    }

# Every process shares it, and it outlives a Redis outage.
CACHES = {"default": {"BACKEND": "django.core.cache.backends.db.DatabaseCache", "LOCATION": "cache"}}

MEDIA_ROOT = DATA_DIR / "uploads"
STORAGES: dict[str, dict[str, Any]] = {
    "default": {"BACKEND": "roofmark.disk.TidyStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
if bucket := env.str("ROOFMARK_S3_BUCKET", ""):
    STORAGES["default"] = {
        "BACKEND": "storages.backends.s3.S3Storage",
        "OPTIONS": {
            "bucket_name": bucket,
            "endpoint_url": env.str("ROOFMARK_S3_ENDPOINT_URL", "") or None,
            "region_name": env.str("ROOFMARK_S3_REGION", "") or None,
            "access_key": env.str("ROOFMARK_S3_ACCESS_KEY", "") or None,
            "secret_key": env.str("ROOFMARK_S3_SECRET_KEY", "") or None,
            "file_overwrite": False,
        },
    }

# Accounts

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ["UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword"]
]
SESSION_ENGINE = "accounts.sessions"
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "home"

ACCOUNT_ADAPTER = "accounts.adapters.AccountAdapter"
SOCIALACCOUNT_ADAPTER = "accounts.adapters.SocialAccountAdapter"
ACCOUNT_LOGIN_METHODS = {"username", "email"}
ACCOUNT_SIGNUP_FIELDS = ["username*", "email*", "password1*", "password2*"]
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_FORMS = {"signup": "accounts.forms.SignupForm"}
# `accounts.limits` replaces the limits that a whole class behind one address would reach.
ACCOUNT_RATE_LIMITS = dict.fromkeys(["login", "login_failed", "signup", "reset_password_from_key"])
# A password that was hashed by a later entry is rehashed with the first at its owner's next sign-in.
PASSWORD_HASHERS = ["accounts.hashers.Argon2Hasher", "django.contrib.auth.hashers.PBKDF2PasswordHasher"]
# This completes sentences such as "Ask help@example.edu".
CONTACT = (
    env.str("ROOFMARK_CONTACT", "")
    or "an admin of this service, through whoever runs your course or screening"
)

OIDC_ISSUER = env.str("ROOFMARK_OIDC_ISSUER", "")
OIDC_CLIENT_ID = env.str("ROOFMARK_OIDC_CLIENT_ID", "")
OIDC_CLIENT_SECRET = env.str("ROOFMARK_OIDC_CLIENT_SECRET", "")
if OIDC_ISSUER:
    oidc_app = {
        "provider_id": "sso",
        "name": env.str("ROOFMARK_OIDC_NAME", "") or "Single sign-on",
        "client_id": OIDC_CLIENT_ID,
        "secret": OIDC_CLIENT_SECRET,
        "settings": {"server_url": OIDC_ISSUER, "oauth_pkce_enabled": True},
    }
    SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": [oidc_app]}}

globals().update(env.email_url_config(env.str("ROOFMARK_EMAIL_URL", "") or "consolemail://"))
EMAIL_TIMEOUT = 10
DEFAULT_FROM_EMAIL = env.str("ROOFMARK_EMAIL_FROM", "roofmark@localhost")

# Security

# HTTPS is assumed unless the site's address says otherwise, as it does under `serve`.
if not DEBUG and not SITE_URL.startswith("http://"):
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = ["^healthz$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
    # TLS ends at a proxy, which sets this header and appends the client's address to X-Forwarded-For.
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    ALLAUTH_TRUSTED_PROXY_COUNT = env.int("ROOFMARK_PROXY_COUNT", 1)

CSRF_TRUSTED_ORIGINS = [SITE_URL] if "://" in SITE_URL else []
DATA_UPLOAD_MAX_MEMORY_SIZE = 3_000_000
CONTENT_SECURITY_POLICY = "; ".join(
    [
        "default-src 'self'",
        "img-src 'self' data:",
        "object-src 'none'",
        "base-uri 'none'",
        "frame-ancestors 'none'",
        # Browsers apply form-action to redirects too, and a sign-in provider may redirect through several
        # hosts.
        f"form-action 'self' {urlsplit(OIDC_ISSUER).scheme}:" if OIDC_ISSUER else "form-action 'self'",
    ]
)

# API

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "accounts.authentication.BearerAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": [
        "roofmark.api.JsonParser",
        "rest_framework.parsers.FormParser",
        "rest_framework.parsers.MultiPartParser",
    ],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PAGINATION_CLASS": "rest_framework.pagination.PageNumberPagination",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "roofmark.api.handle_exception",
    "PAGE_SIZE": 50,
}
REST_KNOX = {"AUTH_HEADER_PREFIX": "Bearer"}
KNOX_TOKEN_MODEL = "knox.AuthToken"
SPECTACULAR_SETTINGS = {
    "TITLE": "Roofmark API",
    "DESCRIPTION": "Send `Authorization: Bearer TOKEN`, with a token from the site's Tokens page.",
    "VERSION": "1",
    "SERVE_INCLUDE_SCHEMA": False,
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "COMPONENT_SPLIT_REQUEST": True,
    "ENUM_NAME_OVERRIDES": {"StateEnum": "labs.models.State", "ScoreStateEnum": "progress.models.GradeState"},
    "POSTPROCESSING_HOOKS": [
        "drf_spectacular.hooks.postprocess_schema_enums",
        "roofmark.openapi.add_errors",
        "roofmark.openapi.add_tags",
    ],
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
}

# Celery

CELERY_BROKER_URL, CELERY_BROKER_TRANSPORT, CELERY_BROKER_TRANSPORT_OPTIONS = broker_settings(
    env.str("REDIS_URL", ""), DATA_DIR
)
# An upload must not wait for a broker that is down: the sweep enqueues it later.
CELERY_TASK_PUBLISH_RETRY = False
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_DEFAULT_QUEUE = "grading"
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
# The scheduler does the periodic work itself, in `jobs.periodic`, so Celery has no schedule to store.
CELERY_BEAT_SCHEDULER = "celery.beat:Scheduler"
