"""The routes under /admin/."""

from accounts.models import ApiKey, AuditEntry, Membership, Plan, Tenant, User
from accounts.models.people import Invitation
from memoryproject.admin.audit import AuditAdmin
from memoryproject.admin.people import KeyAdmin, MembershipAdmin, UserAdmin
from memoryproject.admin.service import InvitationAdmin, JobAdmin, PlanAdmin
from memoryproject.admin.site import Site
from memoryproject.admin.tenants import TenantAdmin
from memoryproject.models import Job

_site = Site()
_site.register(ApiKey, KeyAdmin)
_site.register(AuditEntry, AuditAdmin)
_site.register(Invitation, InvitationAdmin)
_site.register(Job, JobAdmin)
_site.register(Membership, MembershipAdmin)
_site.register(Plan, PlanAdmin)
_site.register(Tenant, TenantAdmin)
_site.register(User, UserAdmin)

app_name = "admin"
urlpatterns = _site.get_urls()
