"""The account pages. Each form posts to its own page, and htmx swaps in the answer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import path
from django.utils import timezone
from django.views.decorators.http import require_http_methods, require_safe

from accounts.errors import Failure, Invalid
from memoryproject.api import account_actions
from memoryproject.auth.signin import sessions
from memoryproject.auth.signin.calls import Action, perform
from memoryproject.auth.signin.guard import AGAIN, detour, go_to, person_signed_in, tenant_named
from memoryproject.operations.accounts import admission, clients, deletion, keys, profile, team
from memoryproject.web.http import failure_headers, mcp_url
from memoryproject.web.tenant_prefix import address_in

Context = dict[str, Any]
KEY_DAYS = (30, 90, 365)


@dataclass(frozen=True)
class Tab:
    name: str
    label: str
    show: Callable[[HttpRequest], Context]
    offers: Sequence[Action] = ()

    @property
    def address(self) -> str:
        return "" if self.name == "profile" else f"{self.name}/"


@require_http_methods(["GET", "HEAD", "POST"])
@tenant_named
def page(request: HttpRequest, tab: Tab) -> HttpResponse:
    outcome = _post(request, tab.offers)
    if not request.user.is_authenticated:
        messages.success(request, "You have been signed out.")
        return go_to(request, "/account/login/")
    own_id = sessions.person_of(request).handle.hex
    if outcome.get("done") == "remove_member" and outcome["result"]["id"] == own_id:
        return go_to(request, "/account/")
    if outcome.get("done") in ("choose_tenant", "start_tenant"):
        chosen = profile.place_in(sessions.person_of(request), outcome["result"]["slug"])
        return go_to(request, address_in(chosen.tenant, "/account/"))
    if outcome.get("done") == "rename_tenant":  # The name is in the masthead, which is not swapped.
        messages.success(request, "Renamed.")
        return go_to(request, request.path)
    if "done" in outcome:
        sessions.forget_membership(request)
    frame = {"tab": tab, "tabs": TABS, "member": sessions.chosen_by(request)}
    return _render(request, f"account/tabs/{tab.name}.html", frame | tab.show(request) | outcome)


def _post(request: HttpRequest, offers: Sequence[Action]) -> Context:
    """What was done and its result; or the refusal, with what was typed so that it is not lost."""
    if request.method != "POST":
        return {}
    typed, offered = request.POST.dict(), {action.__name__: action for action in offers}
    name = str(typed.pop("action", ""))
    typed.pop("csrfmiddlewaretoken", None)
    if typed.get("user_id") == "":  # A form cannot leave a field out.
        del typed["user_id"]
    try:
        if name not in offered:
            raise Invalid("action: is not one of this page's.", guidance="Reload the page.")
        return {"done": name, "result": perform(offered[name], request, typed)["result"]}
    except Failure as failure:
        return {"failure": failure, "typed": typed}


def _render(request: HttpRequest, template: str, context: Context) -> HttpResponse:
    member = context.get("member")
    with timezone.override(member.tenant.time_zone if member else None):
        response = render(request, template, context)
    # htmx shows only what comes with a 200.
    if (failure := context.get("failure")) and "HX-Request" not in request.headers:
        response.status_code = failure.http_status
        for name, value in failure_headers(failure).items():
            response[name] = value
    return response


def _profile(request: HttpRequest) -> Context:
    return {
        "tenants": perform(profile.list_tenants, request)["result"],
        "may_start": admission.may_start_tenant(sessions.person_of(request)),
        "time_zones": profile.time_zones(),
    }


def _keys(request: HttpRequest) -> Context:
    newest_first = perform(keys.list_keys, request)["result"][::-1]
    return {
        "keys": sorted(newest_first, key=lambda key: key["state"] != "active"),
        "expiries": [(days, timezone.now() + timedelta(days=days)) for days in KEY_DAYS],
    }


def _clients(request: HttpRequest) -> Context:
    return {"clients": perform(clients.list_clients, request)["result"]}


def _sessions(request: HttpRequest) -> Context:
    return {"sessions": perform(account_actions.list_sessions, request)["result"]}


def _team(request: HttpRequest) -> Context:
    is_owner = sessions.membership_of(request).is_owner
    return {
        "members": perform(team.list_members, request)["result"],
        "invitations": perform(team.list_invitations, request)["result"] if is_owner else [],
        "has_mail": bool(settings.EMAIL_HOST),
    }


def _usage(request: HttpRequest) -> Context:
    return {"usage": perform(account_actions.get_usage, request)["result"]}


def _setup(request: HttpRequest) -> Context:
    return {
        "snippets": perform(account_actions.get_setup, request)["result"],
        "mcp_url": mcp_url(request),
    }


@require_http_methods(["GET", "HEAD", "POST"])
@person_signed_in
def delete(request: HttpRequest) -> HttpResponseBase:
    if not sessions.is_recent(request):
        return detour(request, AGAIN)
    outcome = _post(request, [account_actions.delete_account])
    if "done" in outcome:
        messages.success(request, "Your account has been deleted.")
        return redirect("/account/login/")
    erased, left = deletion.fates_of(sessions.person_of(request))
    exports = [(tenant, address_in(tenant, "/account/data/")) for tenant in erased]
    context = {"phrase": deletion.PHRASE, "erased": exports, "left": left}
    return _render(request, "account/delete.html", context | outcome)


PROFILE_ACTIONS: list[Action] = [
    profile.set_profile,
    profile.rename_tenant,
    profile.set_time_zone,
    account_actions.choose_tenant,
    admission.start_tenant,
]
SESSION_ACTIONS: list[Action] = [account_actions.end_session, account_actions.sign_out_everywhere]
TEAM_ACTIONS: list[Action] = [
    team.set_role,
    team.remove_member,
    team.invite_member,
    team.withdraw_invitation,
]
TABS = [
    Tab("profile", "Profile", _profile, PROFILE_ACTIONS),
    Tab("sessions", "Sessions", _sessions, SESSION_ACTIONS),
    Tab("keys", "Keys", _keys, [keys.create_key, keys.revoke_key]),
    Tab("clients", "Clients", _clients, [clients.disconnect_client]),
    Tab("setup", "Set up", _setup),
    Tab("team", "Team", _team, TEAM_ACTIONS),
    Tab("usage", "Usage", _usage),
    Tab("data", "Export and delete", lambda request: {}),
]
app_name = "account"
urlpatterns = [
    *(path(tab.address, page, {"tab": tab}, name=tab.name) for tab in TABS),
    path("export/", require_safe(tenant_named(account_actions.export)), name="export"),
    path("delete/", delete, name="delete"),
]
