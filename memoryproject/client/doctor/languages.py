"""Whether a memory is in a language that its embedding model does not read."""

from collections.abc import Iterable

from accounts.models import Tenant
from accounts.scope import tenant_scope
from memory.models import Fact, Form
from memoryproject.client.doctor.findings import Finding
from retrieval.embedders import Recipe
from retrieval.index import spaces
from retrieval.language import is_foreign
from retrieval.ranking.calibration import is_tuned_on

MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
TENANTS, SENTENCES = 50, 200  # the most that are looked at
MUCH, TOO_FEW = 0.25, 5


def check(tenants: Iterable[Tenant] | None = None) -> dict[str, Finding]:
    """Nothing, unless there is something to suggest."""
    for tenant in tenants or Tenant.objects.order_by("pk")[:TENANTS]:
        space = spaces.active(tenant.pk)
        if space and is_tuned_on(Recipe(**space.recipe)) and (share := _foreign(tenant.pk)) >= MUCH:
            whose = (tenant.parent or tenant).slug
            detail = (
                f"About {share:.0%} of the latest sentences in {whose} are not English, "
                "and the embedding model reads only English. They are found by their words alone."
            )
            mend = (
                f"Install the `models` extra, set EMBEDDINGS_MODEL={MULTILINGUAL} "
                "and run `memory_mcp reembed --all-tenants`."
            )
            return {"language": Finding("warning", detail, mend)}
    return {}


def _foreign(tenant_id: int) -> float:
    with tenant_scope(tenant_id):
        latest = Fact.objects.filter(tenant_id=tenant_id, form=Form.SENTENCE).order_by("-pk")
        texts = list(latest.values_list("text", flat=True)[:SENTENCES])
    return sum(map(is_foreign, texts)) / len(texts) if len(texts) >= TOO_FEW else 0
