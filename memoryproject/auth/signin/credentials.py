"""What follows a change of password, second factor or address: an audit entry, and signing out."""

from typing import Any

from allauth.account import signals as account
from allauth.mfa import signals as mfa
from django.dispatch import Signal, receiver
from django.http import HttpRequest

from accounts import audit
from accounts.models import User

# Whoever got in under the old credentials must not stay in.
SIGN_OTHERS_OUT = {
    account.password_set: "password.set",
    account.password_changed: "password.change",
    account.password_reset: "password.reset",
    mfa.authenticator_added: "two_factor.add",
    mfa.authenticator_removed: "two_factor.remove",
    mfa.authenticator_reset: "two_factor.reset",
}
AUDITED = SIGN_OTHERS_OUT | {
    account.email_added: "address.add",
    account.email_changed: "address.change",
    account.email_removed: "address.remove",
}


@receiver(list(AUDITED))
def _audit(signal: Signal, user: User, authenticator: Any = None, **_: Any) -> None:
    details = {"factor": authenticator.type} if authenticator else {}
    audit.record(AUDITED[signal], actor=user.handle.hex, tenant_id=None, **details)


@receiver(list(SIGN_OTHERS_OUT))
def _sign_others_out(request: HttpRequest, user: User, **_: Any) -> None:
    request.session.cycle_key()  # A copy of this browser's own cookie stops working too.
    user.sessions.exclude(pk=request.session.session_key).delete()
