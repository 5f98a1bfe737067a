"""The web server that `up` runs."""

from gunicorn.app.wsgiapp import WSGIApplication


class Gunicorn(WSGIApplication):  # type: ignore[misc]
    def chdir(self) -> None:
        """It would import from the working folder, where someone may have a `memory.py`."""


if __name__ == "__main__":
    Gunicorn().run()
