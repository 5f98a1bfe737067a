"""Check the database, migrations, worker, models, MCP and the hooks' spool.

It says how to mend what is wrong, exits 1 if a check failed, and changes nothing without --fix.
"""

import os
import sys
from dataclasses import asdict

from accounts.errors import Misconfigured
from memoryproject.client.doctor import connections, spools
from memoryproject.client.doctor.findings import FIX, Finding, examine
from memoryproject.client.hooks.address import URL
from memoryproject.client.hooks.clients import start_django
from memoryproject.client.standalone import Parser
from memoryproject.client.terminal import print_reply
from memoryproject.datafolder import locations

STORE_CHECKS = ("database", "migrations", "worker", "models")


def main(arguments: list[str]) -> None:
    parser = Parser("doctor", __doc__)
    parser.add_argument(
        "--fix",
        action="store_true",
        help="Set up the embedded store, download models, and retry failed jobs and captures.",
    )
    flags = parser.parse_args(arguments)
    if os.environ.get(URL, "").strip():
        findings = {"server": examine(lambda: connections.server(flags.tenant))}
    else:
        findings = _store(fix=flags.fix) | {"mcp": examine(connections.stdio)}
    findings["spool"] = examine(lambda: spools.check(flags.tenant, fix=flags.fix))
    report(findings)


def report(findings: dict[str, Finding]) -> None:
    result = [
        {"check": name} | {key: value for key, value in asdict(finding).items() if value}
        for name, finding in findings.items()
    ]
    is_well = all(finding.state == "ok" for finding in findings.values())
    print_reply({"status": "success" if is_well else "partial", "result": result}, sys.stdout)
    for name, finding in findings.items():
        if finding.state == "failed":
            raise Misconfigured(f"{name}: {finding.detail}", guidance=finding.mend)


def _store(*, fix: bool) -> dict[str, Finding]:
    findings = dict.fromkeys(STORE_CHECKS, Finding("skipped", "It needs the database."))
    findings["database"] = examine(lambda: _settings(fix=fix))
    if findings["database"].state == "ok":
        from memoryproject.client.doctor import stores

        findings |= stores.check(fix=fix)
    return findings


def _settings(*, fix: bool) -> Finding:
    """Loading them would create a missing data folder, which may only be a misspelt one."""
    folder = locations.data_dir()
    if not (fix or os.environ.get("DATABASE_URL", "").strip() or (folder / "postgres").exists()):
        nearest = next(path for path in (folder, *folder.parents) if path.exists())
        if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
            raise Misconfigured(f"MEMORY_DATA_DIR: {nearest} is not a folder that can be written.")
        mend = f"The first use makes one, and {FIX} does so now."
        return Finding("warning", f"There is no store in {folder} yet.", mend)
    start_django()
    return Finding("ok", "The settings are valid.")
