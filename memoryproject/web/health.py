"""The routes that a load balancer asks."""

from django.http import HttpRequest, JsonResponse
from django.views.decorators.http import require_safe

from accounts.errors import Failure, Unavailable
from memoryproject.operations.framework.replies import reply
from memoryproject.server.health import readiness
from memoryproject.web.http import failure_response


@require_safe
def live(request: HttpRequest) -> JsonResponse:
    return JsonResponse(reply("alive"))


@require_safe
def ready(request: HttpRequest) -> JsonResponse:
    try:
        return JsonResponse(readiness())
    except Failure as failure:
        return failure_response(Unavailable(str(failure), guidance=failure.guidance))
