"""The route that takes a file."""

from django.core.exceptions import SuspiciousOperation
from drf_spectacular.utils import extend_schema
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from accounts.errors import Invalid
from accounts.principal import Principal
from memoryproject.api.documenting import BINARY, reply_or_failure
from memoryproject.operations.framework.replies import Reply
from memoryproject.operations.framework.schemas import portable_schema
from memoryproject.operations.imports.files import Imported
from memoryproject.operations.imports.uploads import UploadArguments, import_upload

_FORM = portable_schema(UploadArguments)
_FORM["properties"]["file"] = BINARY
_FORM["required"] = ["file"]


class UploadView(APIView):
    parser_classes = [MultiPartParser]

    @extend_schema(
        operation_id="import",
        description="Import a document, a transcript or a file of episodes, of up to 100 MiB.",
        tags=["memory"],
        request={"multipart/form-data": _FORM},
        responses=reply_or_failure(portable_schema(Reply[Imported])),
    )
    def post(self, request: Request) -> Response:
        assert isinstance(request.auth, Principal)
        try:
            uploads = request.FILES.getlist("file")
        except SuspiciousOperation:
            raise Invalid(
                "The form has too many fields or files, or a field is too long."
            ) from None
        if len(uploads) != 1 or len(request.FILES) != 1:
            raise Invalid("file: send exactly one, as in `curl -F file=@report.pdf`.")
        if request.query_params:
            raise Invalid("Arguments go in the form, as in `-F project=web`, not in the address.")
        fields = {name: each[0] if len(each) == 1 else each for name, each in request.POST.lists()}
        return Response(import_upload(request.auth, uploads[0].file, uploads[0].name, fields))
