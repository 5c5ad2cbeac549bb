"""Every table and view of the warehouse."""

from stancehouse.warehouse.declaration import Table, View
from stancehouse.warehouse.tables import checking, desk, gathering, intake, learning, rumours

_MODULES = (intake, gathering, rumours, checking, desk, learning)
TABLES: dict[str, Table] = {table.name: table for module in _MODULES for table in module.TABLES}
VIEWS: dict[str, View] = {view.name: view for module in _MODULES for view in module.VIEWS}
