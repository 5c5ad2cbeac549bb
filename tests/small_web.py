"""A web of three servers on loopback, with settings that point at it."""

from stories import AGREES, ALSO_AGREES

KEY = "hush-2f9c1d"


class Web:
    """A search engine and two publishers."""

    def __init__(self, site, warehouse):
        self.engine, self.one, self.two = site(), site(), site()
        self.urls = [self.one.page("/a", AGREES), self.two.page("/a", ALSO_AGREES)]
        self.reply = None
        self.engine.routes["/search"] = self._search
        self._settings = warehouse.workspace.settings_file
        self._settings.write_text(f"""
            [engines.tavily]
            base_url = "{self.engine.url}"
            requests_per_minute = 60000
            timeout_seconds = 1.5
            [search]
            subqueries = 0
            [fetch]
            allowed_networks = ["127.0.0.0/8"]
            host_delay_seconds = 0
        """)

    def _search(self, request):
        reply = self.reply(request) if callable(self.reply) else self.reply
        return reply or {"results": [{"url": url} for url in self.urls]}

    def configure(self, line):
        """Adds a dotted setting."""
        self._settings.write_text(f"{line}\n{self._settings.read_text()}")
