"""Moves the sessions to the table that knows their person, and names the tenants of sign-ups."""

from django.apps.registry import Apps
from django.contrib.sessions.backends.db import SessionStore
from django.db import migrations


def move_sessions(apps: Apps, editor: object) -> None:
    codec, people = SessionStore(), apps.get_model("accounts", "User").objects
    sessions = apps.get_model("sessions", "Session").objects.all()
    for session in sessions.iterator():
        person = codec.decode(session.session_data).get("_auth_user_id")
        apps.get_model("accounts", "BrowserSession").objects.create(
            session_key=session.session_key,
            session_data=session.session_data,
            expire_date=session.expire_date,
            user=people.filter(pk=person).first(),
        )
    sessions.delete()


def name_tenants(apps: Apps, editor: object) -> None:
    tenants = apps.get_model("accounts", "Tenant").objects.exclude(state="deleted")
    for tenant in tenants.filter(slug__regex=r"^memory-[0-9a-f]{10}$", name=""):
        if owner := tenant.memberships.filter(role="owner").order_by("pk").first():
            person = owner.user
            called = person.first_name or (person.email or person.company_email).partition("@")[0]
            tenant.name = f"{called[:50]}'s memory" if called else "My memory"
            tenant.save(update_fields=["name"])


class Migration(migrations.Migration):
    dependencies = [
        ("memoryproject", "0003_index_jobs"),
        ("accounts", "0003_names_and_sessions"),
    ]

    operations = [
        migrations.RunPython(move_sessions, migrations.RunPython.noop),
        migrations.RunPython(name_tenants, migrations.RunPython.noop),
    ]
