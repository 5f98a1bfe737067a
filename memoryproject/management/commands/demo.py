from typing import Any

from accounts.tenants import principal_of
from memoryproject.management import base
from memoryproject.operations.recall.context import assemble_context
from memoryproject.operations.write.extract import extract

STATEMENTS = (
    ("2026-01-12", "Alice works at Acme."),
    ("2026-02-03", "We decided to keep invoices in PostgreSQL, because the audit needs history."),
    ("2026-03-20", "The spare office key is under the blue flowerpot."),
    ("2026-06-09", "Alice now works at Globex."),
)
QUESTIONS = (
    {"query": "Where does Alice work?"},
    {"query": "Where does Alice work?", "valid_at": "2026-03-01"},
    {"query": "Which database holds our billing records?"},
    {"query": "How deep can the submarine dive?"},
)


class Command(base.Command):
    help = "Store a few statements in a tenant named demo, and recall them."

    def handle(self, *args: Any, **options: Any) -> None:
        actor = principal_of(base.owner("demo", create=True))
        for day, content in STATEMENTS:
            extract(actor, {"content": content, "t_ref": day})
            self.stdout.write(f"{day}  {content}")
        for question in QUESTIONS:
            context = assemble_context(actor, question | {"budget": 2})
            when = f" (true on {question['valid_at']})" if "valid_at" in question else ""
            self.stdout.write(f"\n{question['query']}{when}  evidence: {context['evidence']}")
            for item in context["result"]:
                self.stdout.write(f"  {item['status']:8} {item['content']}")
        self.stderr.write("\nTo see this in a browser: memory_mcp sign-in --tenant demo", str)
