"""The forms for a new password. Whoever had the old one may have made keys, so those end too."""

from allauth.account.forms import ChangePasswordForm, ResetPasswordKeyForm
from allauth.core import context
from django import forms
from django.contrib import messages
from django.db import transaction

from accounts.models import User
from memoryproject.operations.accounts import keys


class _EndsKeys(forms.Form):
    user: User
    keep_keys = forms.BooleanField(
        label="Keep my API keys working",
        required=False,
        help_text="Only if nobody else can have been in your account. Otherwise they are revoked, "
        "and your agents need new ones. Connected clients have to connect again either way.",
    )

    @transaction.atomic
    def save(self) -> None:
        super().save()  # type: ignore[misc]
        if not self.cleaned_data["keep_keys"] and (ended := keys.end_keys_of(self.user)):
            messages.warning(
                context.request,
                f"Your API keys were revoked ({ended}). Make new ones under Account > Keys, and "
                "check your addresses and your team for changes that you did not make.",
            )


class Change(_EndsKeys, ChangePasswordForm):  # type: ignore[misc]
    pass


class AfterReset(_EndsKeys, ResetPasswordKeyForm):  # type: ignore[misc]
    pass
