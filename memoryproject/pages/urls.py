"""The routes under /memory/."""

from django.urls import path, register_converter
from django.urls.converters import StringConverter

from memoryproject.pages import (
    changes,
    end_users,
    erasing,
    graph,
    library,
    mending,
    overview,
    records,
    review,
    search,
    upkeep,
    upload,
)


class PublicId(StringConverter):
    """Of any kind. The operation that gets it says whether the kind is right."""

    regex = "[a-z]+:[0-9a-f]{24}"


register_converter(PublicId, "id")

app_name = "memory"
urlpatterns = [
    path("", overview.show, name="overview"),
    path("search", search.search, name="search"),
    path("library", library.show, name="library"),
    path("library/archive", library.archive, name="archive_all"),
    path("library/restore", library.restore, name="restore_all"),
    path("library/erase", library.erase, name="erase_all"),
    path("library/file/<id:target>", library.file, name="file"),
    path("library/<id:target>", library.read, name="read"),
    path("users", end_users.show, name="users"),
    path("users/export", end_users.export, name="export_user"),
    path("users/erase", end_users.erase, name="erase_user"),
    path("graph", graph.show, name="graph"),
    path("graph/<id:target>", graph.panel, name="panel"),
    path("changes", changes.show, name="changes"),
    path("changes.csv", changes.export, name="export"),
    path("review", review.show, name="review"),
    path("review/<id:target>", review.decide, name="decide"),
    path("review/lessons", review.lessons, name="lessons"),
    path("review/lessons/<id:target>", review.rule, name="rule"),
    path("upkeep", upkeep.show, name="upkeep"),
    path("upkeep/archive", upkeep.archive, name="archive"),
    path("upkeep/restore", upkeep.restore, name="restore"),
    path("upkeep/decay", upkeep.decay, name="decay"),
    path("upload", upload.upload, name="upload"),
    path("upload/progress", upload.progress, name="progress"),
    path("upload/note", upload.note, name="note"),
    path("<id:target>", records.show, name="record"),
    path("<id:target>/correct", mending.correct, name="correct"),
    path("<id:target>/invalidate", mending.invalidate, name="invalidate"),
    path("<id:target>/reinstate", mending.reinstate, name="reinstate"),
    path("<id:target>/successors", mending.successors, name="successors"),
    path("<id:target>/replace", mending.replace, name="replace"),
    path("<id:target>/end", mending.change_end, name="end"),
    path("<id:target>/mark", mending.mark, name="mark"),
    path("<id:target>/erase", erasing.confirm, name="erase"),
    path("<id:target>/namesakes", records.namesakes, name="namesakes"),
    path("<id:target>/merge", records.merge, name="merge"),
    path("<id:target>/split", records.split, name="split"),
]
