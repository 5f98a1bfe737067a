"""Every route, by its prefix."""

from django.urls import include, path
from django.views.generic import RedirectView

from memoryproject.mcp.view import mcp
from memoryproject.pages.home import home
from memoryproject.server import metrics
from memoryproject.web import error_pages, health

urlpatterns = [
    path("mcp", mcp),
    path("api/v1/", include("memoryproject.api.urls")),
    path("api/v1/operator/", include("memoryproject.api.operator")),
    path("admin/", include("memoryproject.admin.urls")),
    path("v1/", include("memoryproject.api.agents")),
    path("mem0/", include("memoryproject.api.mem0")),
    path("health/live", health.live),
    path("health/ready", health.ready),
    path("metrics", metrics.scrape),
    path("", include("memoryproject.auth.oauth.urls")),
    path("", include("memoryproject.auth.signin.urls")),
    path("account/", include("memoryproject.pages.account")),
    path("memory/", include("memoryproject.pages.urls")),
    *(path(name, RedirectView.as_view(url=f"/{name}/")) for name in ("account", "admin", "memory")),
    path("", home),
]
handler400, handler403 = error_pages.bad_request, error_pages.forbidden
handler404, handler429 = error_pages.not_found, error_pages.too_many
handler500 = error_pages.server_error
