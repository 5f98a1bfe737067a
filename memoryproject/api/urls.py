"""The routes under /api/v1/."""

from django.urls import include, path
from drf_spectacular.views import SpectacularJSONAPIView

from memoryproject.api.exports import ExportView
from memoryproject.api.uploads import UploadView
from memoryproject.api.views import view_of
from memoryproject.toolsets.native import OPERATIONS

urlpatterns = [
    path("schema", SpectacularJSONAPIView.as_view()),
    path("account/", include("memoryproject.api.account")),
    path("export", ExportView.as_view()),
    path("import", UploadView.as_view()),
    *(path(name, view_of(operation)) for name, operation in OPERATIONS.items()),
]
