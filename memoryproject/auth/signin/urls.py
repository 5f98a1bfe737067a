"""The routes by which people sign in."""

from django.urls import include, path

from memoryproject.auth.signin import credentials, oidc, views  # noqa: F401  For its receivers.

urlpatterns = [
    path("account/login/", views.Login.as_view()),
    path("account/link/", views.link),
    path("account/invitation/", views.invitation),
    path("account/resend/", views.resend, name="account_resend"),
    path("account/again/", views.again),
    path("account/", include("allauth.account.urls")),
    path("account/2fa/", include("allauth.mfa.urls")),
    path("auth/oidc/login", oidc.login),
    path("auth/oidc/callback", oidc.callback, name="oidc_authentication_callback"),
]
