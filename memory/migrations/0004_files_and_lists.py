from django.db import migrations, models

from accounts.isolation import across_tenants

# Where a table's first column repeated, its rows were read as rival claims about one subject.
# Those claims now stand aside, and nobody is asked about them. What a person has decided stays.
SET_LISTS_ASIDE = """
SET CONSTRAINTS ALL IMMEDIATE;

CREATE TEMPORARY TABLE listed ON COMMIT DROP AS
WITH lists AS (
    SELECT DISTINCT fact.episode_id
    FROM memory_claim claim JOIN memory_fact fact ON fact.id = claim.fact_id
    WHERE fact.form = 'row'
    GROUP BY fact.episode_id, claim.subject_key, claim.topic
    HAVING count(DISTINCT fact.id) > 1 AND bool_or(claim.exclusive)
)
SELECT id, tenant_id FROM memory_fact WHERE form = 'row' AND episode_id IN (SELECT * FROM lists)
EXCEPT
SELECT claim.fact_id, claim.tenant_id
FROM memory_verdict verdict JOIN memory_proposal proposal ON proposal.id = verdict.proposal_id
     JOIN memory_claim claim ON claim.id = ANY (ARRAY[proposal.target_id, proposal.candidate_id]);
CREATE TEMPORARY TABLE aside ON COMMIT DROP AS
SELECT id FROM memory_claim WHERE fact_id IN (SELECT id FROM listed);
ALTER TABLE listed ADD PRIMARY KEY (id);
ALTER TABLE aside ADD PRIMARY KEY (id);
ANALYZE listed, aside;

UPDATE memory_clock SET stamp = stamp WHERE tenant_id IN (SELECT tenant_id FROM listed);

SELECT set_config('pgtrigger.ignore', array_agg(tgname)::text, true) FROM pg_trigger
WHERE tgrelid IN ('memory_proposal'::regclass, 'memory_claim'::regclass, 'memory_fact'::regclass)
  AND NOT tgisinternal;
DELETE FROM memory_proposal WHERE target_id IN (SELECT id FROM aside);
DELETE FROM memory_proposal WHERE candidate_id IN (SELECT id FROM aside);
UPDATE memory_claim SET stance = 'aside', exclusive = false WHERE id IN (SELECT id FROM aside);
UPDATE memory_fact SET is_listed = true WHERE id IN (SELECT id FROM listed);
SELECT set_config('pgtrigger.ignore', '{}', true);

UPDATE memory_claimversion version SET known_to = clock.stamp FROM memory_clock clock
WHERE clock.tenant_id = version.tenant_id AND known_to IS NULL AND claim_id IN (SELECT id FROM aside);

CREATE TEMPORARY TABLE freed ON COMMIT DROP AS
SELECT * FROM memory_factversion
WHERE known_to IS NULL AND fact_id IN (SELECT id FROM listed)
  AND (conflicts_with <> '{}' OR superseded_by_id IS NOT NULL);
UPDATE memory_factversion version SET known_to = clock.stamp FROM memory_clock clock
WHERE clock.tenant_id = version.tenant_id AND version.id IN (SELECT id FROM freed);
UPDATE freed SET
    id = nextval(pg_get_serial_sequence('memory_factversion', 'id')), known_from = NULL,
    conflicts_with = '{}', superseded_by_id = NULL,
    valid_to = (SELECT min(greatest(t_invalid, freed.valid_from)) FROM memory_invalidation
                WHERE fact_id = freed.fact_id);
INSERT INTO memory_factversion SELECT * FROM freed;
"""


class Migration(migrations.Migration):
    dependencies = [("memory", "0003_replaced_by_erased")]

    operations = [
        migrations.AddField(
            model_name="source", name="file", field=models.TextField(blank=True, default="")
        ),
        migrations.AddField(
            model_name="fact", name="is_listed", field=models.BooleanField(default=False)
        ),
        *across_tenants(migrations.RunSQL([SET_LISTS_ASIDE], migrations.RunSQL.noop)),
    ]
