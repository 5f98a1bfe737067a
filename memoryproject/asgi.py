"""The web application."""

import os

from django.core.asgi import get_asgi_application

os.environ["DJANGO_SETTINGS_MODULE"] = "memoryproject.settings"
_django = get_asgi_application()

from memoryproject.api.access import caller_of  # noqa: E402  These need the apps to be loaded.
from memoryproject.mcp.route import with_mcp  # noqa: E402
from memoryproject.pages.upload import uploader_of  # noqa: E402
from memoryproject.server import store  # noqa: E402
from memoryproject.web.body_limit import UPLOAD_PAGE, UPLOAD_PATH, limit_bodies  # noqa: E402
from memoryproject.web.deadline import within_deadline  # noqa: E402
from memoryproject.web.overload import shed_load  # noqa: E402
from memoryproject.web.proxies import behind_proxies  # noqa: E402
from memoryproject.web.request_logging import observe  # noqa: E402

_limited = limit_bodies(with_mcp(_django), {UPLOAD_PATH: caller_of, UPLOAD_PAGE: uploader_of})
application = behind_proxies(observe(within_deadline(shed_load(_limited))))
store.use_pool()
