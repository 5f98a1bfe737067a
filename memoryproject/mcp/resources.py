"""Listing and reading a toolset's resources."""

from collections.abc import Sequence

import mcp_types as types
from mcp.shared.exceptions import MCPError
from mcp.shared.uri_template import UriTemplate
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from accounts.errors import Failure, NotFound
from accounts.principal import Principal
from memoryproject.mcp.access import AccessOf, Context, protocol_error
from memoryproject.operations.framework.replies import compact_json
from memoryproject.toolsets.declaration import APP_HTML, Toolset

# Revisions with a handshake have a code of their own for this.
RESOURCE_NOT_FOUND = -32002


class Resources:
    def __init__(self, toolset: Toolset, access_of: AccessOf) -> None:
        self._access_of = access_of
        self._resources = [(UriTemplate.parse(each.uri), each) for each in toolset.resources]

    async def list(
        self, context: Context, params: types.PaginatedRequestParams | None
    ) -> types.ListResourcesResult:
        return types.ListResourcesResult(
            resources=[
                types.Resource(
                    uri=each.uri,
                    name=each.name,
                    description=each.description,
                    mime_type=each.mime_type,
                )
                for template, each in self._resources
                if not template.variable_names
            ]
        )

    async def list_templates(
        self, context: Context, params: types.PaginatedRequestParams | None
    ) -> types.ListResourceTemplatesResult:
        return types.ListResourceTemplatesResult(
            resource_templates=[
                types.ResourceTemplate(
                    uri_template=each.uri,
                    name=each.name,
                    description=each.description,
                    mime_type=None if each.as_app else each.mime_type,
                )
                for template, each in self._resources
                if template.variable_names
            ]
        )

    async def read(
        self, context: Context, params: types.ReadResourceRequestParams
    ) -> types.ReadResourceResult:
        try:
            found = await self._access_of(context).run(
                lambda caller: self.contents(caller, params.uri)
            )
        except NotFound as failure:
            modern = context.protocol_version in MODERN_PROTOCOL_VERSIONS
            code = types.INVALID_PARAMS if modern else RESOURCE_NOT_FOUND
            raise MCPError(code, str(failure), {**failure.reply(), "uri": params.uri}) from None
        except Failure as failure:
            raise protocol_error(failure) from None
        return types.ReadResourceResult(contents=[*found])

    def contents(self, caller: Principal, uri: str) -> Sequence[types.TextResourceContents]:
        for template, resource in self._resources:
            if (variables := template.match(uri)) is not None:
                answer = resource.read(caller, variables)
                text = answer if isinstance(answer, str) else compact_json(answer)
                app = [_contents(uri, APP_HTML, resource.as_app(answer))] if resource.as_app else []
                return [*app, _contents(uri, resource.mime_type, text)]
        raise NotFound(
            "uri: there is no such resource.",
            guidance="See resources/list and resources/templates/list.",
        )


def _contents(uri: str, mime_type: str, text: str) -> types.TextResourceContents:
    meta = {"ui": {"prefersBorder": True}} if mime_type == APP_HTML else None
    return types.TextResourceContents(uri=uri, mime_type=mime_type, text=text, _meta=meta)
