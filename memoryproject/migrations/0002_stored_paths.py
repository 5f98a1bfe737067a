"""Schedules and sessions hold the paths of Python objects, and two of those have changed."""

from django.apps.registry import Apps
from django.contrib.sessions.backends.db import SessionStore
from django.db import migrations

BACKEND = "_auth_user_backend"


def rename_upkeep_task(apps: Apps, editor: object) -> None:
    schedules = apps.get_model("django_q", "Schedule").objects
    released = schedules.filter(func="memoryproject.operations.lifecycle.schedules.take_turns")
    released.update(func="memoryproject.tasks.upkeep")


def rename_oidc_backend(apps: Apps, editor: object) -> None:
    codec = SessionStore()
    for session in apps.get_model("sessions", "Session").objects.iterator():
        data = codec.decode(session.session_data)
        if data.get(BACKEND) == "memoryproject.signin.company.Backend":
            data[BACKEND] = "memoryproject.auth.signin.oidc.Backend"
            session.session_data = codec.encode(data)
            session.save(update_fields=["session_data"])


class Migration(migrations.Migration):
    dependencies = [
        ("memoryproject", "0001_initial"),
        ("django_q", "0018_task_success_index"),
        ("sessions", "0001_initial"),
    ]

    operations = [
        migrations.RunPython(rename_upkeep_task, migrations.RunPython.noop),
        migrations.RunPython(rename_oidc_backend, migrations.RunPython.noop),
    ]
